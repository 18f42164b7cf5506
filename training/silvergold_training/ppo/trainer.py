"""PPO by self-play: collect a rollout, learn from it, and again."""

import numpy as np
import torch
from torch import Tensor

from silvergold_agents.networks.scoring import is_prunable
from silvergold_training.config.agents import NamedAgents
from silvergold_training.config.config import Config
from silvergold_training.ppo.advantages import advantages_and_returns, has_target
from silvergold_training.ppo.loss import Minibatch, ppo_loss
from silvergold_training.ppo.rollout import Rollout
from silvergold_training.ppo.settings import PPO
from silvergold_training.run.history import Figures
from silvergold_training.run.rollout_trainer import RolloutTrainer
from silvergold_training.run.workers import ALONE, Workers


class PPOTrainer(RolloutTrainer[PPO]):
    def __init__(self, config: Config, workers: Workers = ALONE, agents: NamedAgents | None = None) -> None:
        super().__init__(config, workers, agents)
        # Some networks leave no choice. The run stores what holds, and refuses a config that gives something else.
        ppo, prunes = self.settings, is_prunable(self.network)
        luck = ppo.luck if config.network.kind.has_q_head else 1
        self.config = config.changed(
            {"ppo.luck": luck, "ppo.prune": ppo.prune * prunes, "ppo.alternatives": ppo.alternatives * prunes}
        )
        where_planes_are_read = self.device if config.network.kind.in_torch_alone else torch.device("cpu")
        self.rollout = Rollout(self.settings.moves, self.games, where_planes_are_read)

    def play_and_learn(self, seed: int) -> tuple[int, Figures]:
        self.network.eval()
        self.games.seat_opponents()
        self.rollout.collect(self.games, self.policy, self.settings)
        return self.rollout.done.size, self._update() | self.games.take_figures()

    def _update(self) -> Figures:
        rollout, device = self.rollout, self.rollout.actions.device
        ppo = self.settings.model_copy(update={"entropy": self.annealing * self.settings.entropy})
        values, q_values = rollout.values.cpu().numpy(), rollout.q_values.cpu().numpy()
        advantages, returns = advantages_and_returns(
            rollout.rewards, values, q_values, rollout.seats, rollout.done, ppo.gamma, ppo.gae_lambda, ppo.luck
        )
        played = rollout.observations, rollout.masks, rollout.actions, rollout.log_probs
        targets = (torch.as_tensor(array, device=device) for array in (advantages, returns))
        moves = [column.flatten(0, 1) for column in (*played, *targets)]

        def loss_of(rows: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
            observations, masks, *numbers = (column.index_select(0, rows) for column in moves)
            batch = Minibatch(observations, masks, *(column.to(self.device) for column in numbers))
            return ppo_loss(self.policy(batch.observations, batch.masks), batch, ppo)

        measured = has_target(rollout.seats, rollout.done)
        figures = self.learn(torch.as_tensor(np.flatnonzero(measured), device=device), loss_of)
        if spread := returns[measured].var():
            figures["explained_variance"] = float(1 - (returns - q_values[:-1])[measured].var() / spread)
        return figures
