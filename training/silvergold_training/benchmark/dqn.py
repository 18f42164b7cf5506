"""Stable-Baselines3's DQN, made masked and double. Masks are worked out from the observation, so none is stored."""

from typing import Any, cast

import numpy as np
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.dqn.policies import DQNPolicy
from torch import Tensor, nn
from torch.nn import functional

from silvergold_agents.moves.masks import masks_of
from silvergold_agents.networks.loading import build_network
from silvergold_agents.networks.move_scores import MoveScores
from silvergold_agents.networks.scoring import is_prunable, score_moves
from silvergold_env import ACTIONS
from silvergold_env.game.rules import Rules, RulesLike


class LogitsAsQ(BasePolicy):
    """A network's logit for a move, read as that move's value."""

    def __init__(self, observation_space: Any, action_space: Any, network: nn.Module, rules: Rules) -> None:
        super().__init__(observation_space, action_space)
        self.network, self.rules = network, rules

    def _score_legal_moves(self, observations: Tensor) -> MoveScores:
        planes = observations.to(torch.int8).cpu().numpy()
        return score_moves(self.network, planes, masks_of(planes, self.rules))

    def forward(self, observations: Tensor, actions: Tensor) -> Tensor:
        """The value of one action in each game. Allowing only that one spares the network all the others."""
        if not is_prunable(self.network):
            scores = self._score_legal_moves(observations)
            return scores.logits[scores.find(actions)]
        only = np.zeros((len(actions), ACTIONS), np.int8)
        only[np.arange(len(actions)), actions.cpu().numpy()] = 1
        return score_moves(self.network, observations, only).logits

    def _predict(self, observation: Any, deterministic: bool = True) -> Tensor:
        scores = self._score_legal_moves(observation)
        return scores.actions[scores.best(scores.logits)]


class QPolicy(DQNPolicy):
    def __init__(
        self, *arguments: Any, kind: str = "placement", players: int = 2, rules: RulesLike = "standard", **options: Any
    ) -> None:
        self._kind, self._players, self._rules = kind, players, Rules.load(rules)
        super().__init__(*arguments, **options)

    def make_q_net(self) -> Any:
        network = build_network(self._kind, {}, self._players, self._rules)
        return LogitsAsQ(self.observation_space, self.action_space, network, self._rules)


class DoubleDQN(DQN):
    def _sample_action(self, learning_starts: int, action_noise: Any = None, n_envs: int = 1) -> tuple[Any, Any]:
        """Epsilon-greedy among the legal moves, game by game."""
        observations = cast(np.ndarray, self._last_obs)
        actions = self.policy.predict(observations, deterministic=True)[0]
        chance = 1.0 if self.num_timesteps < learning_starts else self.exploration_rate
        exploring = torch.rand(n_envs).numpy() < chance
        if exploring.any():
            legal = masks_of(observations[exploring], cast(LogitsAsQ, self.q_net).rules)
            actions[exploring] = torch.multinomial(torch.from_numpy(legal).float(), 1)[:, 0].numpy()
        return actions, actions

    @torch.no_grad()
    def targets(self, batch: Any) -> Tensor:
        """The online network picks the next move, and the target network values it."""
        following = self.q_net_target(batch.next_observations, self.q_net._predict(batch.next_observations))
        discounts = self.gamma if batch.discounts is None else batch.discounts.flatten()
        return batch.rewards.flatten() + (1 - batch.dones.flatten()) * discounts * following

    def train(self, gradient_steps: int, batch_size: int = 100) -> None:
        assert self.replay_buffer is not None
        optimiser = self.policy.optimizer
        self._update_learning_rate(optimiser)
        for _ in range(gradient_steps):
            batch = self.replay_buffer.sample(batch_size)
            self.policy.set_training_mode(False)
            targets = self.targets(batch)
            self.policy.set_training_mode(True)
            loss = functional.smooth_l1_loss(self.q_net(batch.observations, batch.actions.flatten()), targets)
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.q_net.parameters(), self.max_grad_norm)
            optimiser.step()
