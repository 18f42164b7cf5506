"""`MaskablePPO` for a learner that holds several seats. `learn` and `train` are sb3-contrib's own."""

from collections.abc import Iterator
from typing import Any, cast

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from torch import Tensor, nn

from silvergold_agents.networks.placement import MoveScores
from silvergold_env import ACTIONS
from silvergold_env.engine.state import MAX_PLAYERS
from silvergold_training.ppo.advantages import seat_advantages
from silvergold_training.run.config import Config
from silvergold_training.run.games import Tables
from silvergold_training.sb3.policies import PlacementPolicy


class SelfPlayPolicy(PlacementPolicy):
    """Its critic learns the value of the move that was made, and a turn is worth the mean of its moves."""

    def _value_to_learn(self, scores: MoveScores, taken: np.ndarray) -> Tensor:
        return scores.judge(taken)

    @torch.no_grad()
    def sample(self, observations: np.ndarray, masks: np.ndarray, prune: float) -> list[np.ndarray]:
        """Actions, their log-probabilities, their values, and the turns' values.

        Moves that are less than `prune` times as likely as the likeliest are then struck from `masks`, unless they
        were chosen. They are most of the moves and next to none of the gradient, so learning skips them.
        """
        scores = self._score(observations, masks)
        chances = scores.log_probabilities().exp()
        chosen = self._choose(scores, chances.log(), deterministic=False)
        matters = (chances >= prune * scores.max_by_game(chances)[scores.games]).cpu().numpy()
        matters[chosen] = True
        masks[scores.games.cpu().numpy()[~matters], scores.actions.cpu().numpy()[~matters]] = 0
        kept, values = np.flatnonzero(matters), torch.zeros_like(chances)
        values[kept] = scores.judge(kept)
        chances[~matters] = 0
        chances /= scores.sum_by_game(chances)[scores.games]
        results = scores.actions[chosen], chances[chosen].log(), values[chosen], scores.sum_by_game(chances * values)
        return [result.cpu().numpy() for result in results]


class SeatBuffer(RolloutBuffer):
    """A rollout with a reward for every seat. Masks stay bytes: the stock buffer's floats take 8 KB a move."""

    def reset(self) -> None:
        moves, games = self.buffer_size, self.n_envs
        # One more turn than moves: the turn after the rollout gives the values to bootstrap from.
        self.observations = np.zeros((moves + 1, games, *self.obs_shape), np.int8)
        self.masks = np.zeros((moves + 1, games, ACTIONS), np.int8)
        self.seats = np.zeros((moves + 1, games), np.int64)
        self.actions = np.zeros((moves, games), np.int64)
        self.rewards = np.zeros((moves, games, MAX_PLAYERS), np.float32)
        self.done = np.zeros((moves, games), bool)
        self.values, self.turn_values, self.log_probs = np.zeros((3, moves, games), np.float32)

    def compute_seat_advantages(self, last_values: np.ndarray, luck: float) -> None:
        """An advantage is the critic's opinion of the move, plus `luck` times how much better things then went.

        Cards decide far more of that than the move does, so trusting the critic removes most of the noise. With a
        critic that gives all of a turn's moves one value, and `luck` 1, this is plain GAE.
        """
        opinions = self.values - self.turn_values
        unforeseen = self.rewards - opinions[..., None] * (self.seats[:-1, :, None] == np.arange(MAX_PLAYERS))
        turns = self.turn_values, self.seats[:-1], self.done, last_values, self.seats[-1]
        surprises = seat_advantages(unforeseen, *turns, self.gamma, self.gae_lambda)
        self.advantages, self.returns = opinions + luck * surprises, self.values + surprises

    def get(self, batch_size: int | None = None) -> Iterator[Any]:  # type: ignore[override]
        size = self.actions.size
        for part in np.array_split(torch.randperm(size).numpy(), max(size // (batch_size or size), 1)):
            chosen = np.divmod(part, self.n_envs)
            numbers = (self.actions, self.values, self.log_probs, self.advantages, self.returns)
            # Planes and masks stay on the CPU, where our network computes its inputs.
            planes, masks = torch.from_numpy(self.observations[chosen]), torch.from_numpy(self.masks[chosen])
            yield MaskableRolloutBufferSamples._make([planes, *(self.to_torch(row[chosen]) for row in numbers), masks])


class SelfPlayPPO(MaskablePPO):
    """Stock PPO would credit a move with the next player's reward and value. This credits each seat with its own."""

    def __init__(self, config: Config, network: nn.Module, tables: Tables, device: torch.device) -> None:
        ppo = config.ppo
        self._decays, self._entropy = ppo.schedule == "linear", ppo.entropy
        # A user's network values turns and not moves, and may read the mask itself.
        self._luck, self._prune = (1.0, 0.0) if isinstance(config.network, str) else (ppo.luck, ppo.prune)
        self._rollout_share = ppo.games * ppo.moves / config.steps
        super().__init__(
            SelfPlayPolicy,
            tables,
            learning_rate=lambda remaining: ppo.learning_rate * self._scheduled(remaining),
            n_steps=ppo.moves,
            batch_size=ppo.minibatch,
            n_epochs=ppo.epochs,
            gamma=ppo.gamma,
            gae_lambda=ppo.gae_lambda,
            clip_range=ppo.clip,
            vf_coef=ppo.value_weight,
            max_grad_norm=ppo.max_grad_norm,
            rollout_buffer_class=SeatBuffer,
            policy_kwargs={"rules": config.rules[0], "network": network.to(device)},
            device=device,
        )
        self.set_logger(Logger(None, []))

    def _scheduled(self, remaining: float) -> float:
        """Stable-Baselines3 counts a rollout as past before it learns from it, which would waste the last one."""
        return min(remaining + self._rollout_share, 1.0) if self._decays else 1.0

    def collect_rollouts(
        self, env: Any, callback: BaseCallback, rollout_buffer: Any, n_rollout_steps: int, use_masking: bool = True
    ) -> bool:
        tables: Tables = env
        buffer: SeatBuffer = rollout_buffer
        policy = cast(SelfPlayPolicy, self.policy)
        callback.on_rollout_start()
        self.policy.set_training_mode(False)
        for move in range(n_rollout_steps + 1):
            tables.write_turns(buffer.observations[move], buffer.masks[move], buffer.seats[move])
            turn = buffer.observations[move], buffer.masks[move]
            actions, log_probs, values, turn_values = policy.sample(*turn, self._prune)
            if move == n_rollout_steps:
                break
            buffer.actions[move], buffer.log_probs[move] = actions, log_probs
            buffer.values[move], buffer.turn_values[move] = values, turn_values
            tables.play(actions, buffer.rewards[move], buffer.done[move])
            self.num_timesteps += tables.num_envs
            if not callback.on_step():
                return False
        buffer.compute_seat_advantages(turn_values, self._luck)
        callback.on_rollout_end()
        return True

    def train(self) -> None:
        self.ent_coef = self._entropy * self._scheduled(self._current_progress_remaining)
        super().train()
