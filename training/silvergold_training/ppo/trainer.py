"""PPO by self-play: collect a rollout, learn from it, and again."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from silvergold_agents.networks.move_scores import MoveScores
from silvergold_agents.networks.placement import PlacementNetwork
from silvergold_agents.networks.scoring import score_moves
from silvergold_env.game.seeds import derive_seed
from silvergold_training.ppo.rollout import Rollout
from silvergold_training.ppo.update import update
from silvergold_training.run.config import PPO, Config
from silvergold_training.run.games import TrainingGames
from silvergold_training.run.learner import Learner
from silvergold_training.run.opponents import TrainingOpponents
from silvergold_training.run.torch_state import seed_torch
from silvergold_training.run.workers import ALONE, Workers


class PPOTrainer:
    """One worker's part of a run. It draws on torch's global generator, so use it inside `own_torch_state`.

    Every generator but the games' is seeded anew for each rollout from the run's seed and the step count. So a
    checkpoint between rollouts holds no generator's state, and goes on exactly, a named opponent's luck included.
    """

    def __init__(self, config: Config, workers: Workers = ALONE) -> None:
        self.config, self.workers, self.steps = config, workers, 0
        self.learner = Learner(config, workers)
        self.games = TrainingGames(config, workers.rank, workers.count)
        self.opponents = TrainingOpponents(config, self.learner)
        # Hand-made features are computed on the CPU, so their planes stay there.
        reads_on_cpu = isinstance(self.learner.network, PlacementNetwork)
        self.rollout = Rollout(
            config.ppo.moves, self.games, torch.device("cpu") if reads_on_cpu else self.learner.device
        )

    def iterate(self) -> dict[str, float]:
        """Collect one rollout and learn from it. Returns this worker's figures."""
        ppo, network, optimiser = self._settings_now(), self.learner.network, self.learner.optimiser
        seed = derive_seed(self.config.seed, "rollout", self.steps, self.workers.rank)
        seed_torch(seed, self.learner.device)
        self.opponents.take_seats(self.games, self.steps, seed)

        network.eval()
        self.rollout.collect(self.games, self._policy, ppo)
        self.steps += ppo.games * ppo.moves

        network.train()
        optimiser.param_groups[0]["lr"] = ppo.learning_rate
        figures = update(self.rollout, self._policy, optimiser, ppo, self.workers)
        self.workers.share_buffers(network)

        if scores := self.games.take_final_scores():
            figures["score"] = float(np.mean(scores))
        return {"learning_rate": ppo.learning_rate, **figures}

    def _policy(self, observations: Tensor, masks: Tensor) -> MoveScores:
        with self.learner.autocast():
            return score_moves(self.learner.network, observations, masks)

    def _settings_now(self) -> PPO:
        """The config's settings at this point of their schedule, as far as they apply to the network."""
        ppo, remaining = self.config.ppo, 1 - self.steps / self.config.steps
        factor = {"constant": 1.0, "linear": remaining, "stable-decay": min(2 * remaining, 1.0)}[ppo.schedule]
        kind = self.config.network_choice.kind
        is_prunable = kind == "placement" or bool(getattr(self.learner.network, "prunable", False))
        return dataclasses.replace(
            ppo,
            learning_rate=factor * ppo.learning_rate,
            entropy=factor * ppo.entropy,
            luck=ppo.luck if kind == "placement" else 1.0,  # no other network has a Q head
            prune=ppo.prune * is_prunable,
            alternatives=ppo.alternatives * is_prunable,
        )

    def state(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """All that a checkpoint holds: arrays, and data for JSON. Every worker must ask at once."""
        groups = {**self.learner.state(), **self.opponents.state()}
        arrays = {f"{group}/{name}": array for group, members in groups.items() for name, array in members.items()}
        games = TrainingGames.joined(self.workers.exchange(self.games.snapshot()))
        return arrays, {"steps": self.steps, "pooled_at": self.opponents.pooled_at, "tables": games}

    def restore(self, arrays: Mapping[str, np.ndarray], data: Mapping[str, Any]) -> None:
        """Go on from a `state`, which any number of workers may have made."""
        groups: dict[str, dict[str, np.ndarray]] = {}
        for key, array in arrays.items():
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = array
        self.learner.restore(groups)
        self.opponents.restore(groups, data["pooled_at"])
        self.games.restore(data["tables"])
        self.steps = data["steps"]
