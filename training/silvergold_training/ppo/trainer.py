"""PPO by self-play: collect a rollout, learn from it, and again."""

import dataclasses

import torch

from silvergold_agents.networks.scoring import is_prunable
from silvergold_training.ppo.rollout import Rollout
from silvergold_training.ppo.update import update
from silvergold_training.run.config import PPO, Config
from silvergold_training.run.trainer import Trainer
from silvergold_training.run.workers import ALONE, Workers


class PPOTrainer(Trainer):
    def __init__(self, config: Config, workers: Workers = ALONE) -> None:
        super().__init__(config, workers)
        # Hand-made features are computed on the CPU, so their planes stay there.
        device = torch.device("cpu") if config.network_choice.reads_features else self.learner.device
        self.rollout = Rollout(config.ppo.moves, self.games, device)

    def play_and_learn(self, seed: int) -> dict[str, float]:
        ppo, network = self._settings_now(), self.learner.network
        network.eval()
        self.rollout.collect(self.games, self.policy, ppo)
        network.train()
        return update(self.rollout, self.policy, self.learner.optimiser, ppo, self.workers)

    def _settings_now(self) -> PPO:
        """The config's settings at this point of their schedule, as far as they apply to the network."""
        ppo, has_q_head = self.config.ppo, self.config.network_choice.reads_features
        prunes = is_prunable(self.learner.network)
        return dataclasses.replace(
            ppo,
            entropy=self.annealing * ppo.entropy,
            luck=ppo.luck if has_q_head else 1.0,
            prune=ppo.prune * prunes,
            alternatives=ppo.alternatives * prunes,
        )
