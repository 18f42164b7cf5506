"""What every learning algorithm shares: a learner, its games and opponents, and their state in a checkpoint."""

import abc
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from silvergold_agents.networks.move_scores import MoveScores
from silvergold_agents.networks.scoring import score_moves
from silvergold_env.game.seeds import derive_seed
from silvergold_training.run.config import Config
from silvergold_training.run.games import TrainingGames
from silvergold_training.run.learner import Learner
from silvergold_training.run.opponents import TrainingOpponents
from silvergold_training.run.torch_state import seed_torch
from silvergold_training.run.workers import ALONE, Workers


def descend(loss: Tensor, optimiser: torch.optim.Optimizer, max_grad_norm: float, workers: Workers) -> None:
    """One gradient step, on the mean of all the workers' gradients."""
    parameters = [each for group in optimiser.param_groups for each in group["params"] if each.requires_grad]
    optimiser.zero_grad()
    loss.backward()
    workers.average_gradients(parameters)
    nn.utils.clip_grad_norm_(parameters, max_grad_norm, foreach=not loss.is_mps)
    optimiser.step()


class Trainer(abc.ABC):
    """One worker's part of a run. It draws on torch's global generator, so use it inside `own_torch_state`.

    Every generator but the games' is seeded anew for each rollout from the run's seed and the step count. So a
    checkpoint between rollouts holds no generator's state, and goes on exactly, a named opponent's luck included.
    """

    def __init__(self, config: Config, workers: Workers = ALONE) -> None:
        self.config, self.workers, self.steps = config, workers, 0
        self.learner = Learner(config, workers)
        self.games = TrainingGames(config, workers.rank, workers.count)
        self.opponents = TrainingOpponents(config, self.learner)

    def iterate(self) -> dict[str, float]:
        """Collect one rollout and learn from it. Returns this worker's figures."""
        seed = derive_seed(self.config.seed, "rollout", self.steps, self.workers.rank)
        seed_torch(seed, self.learner.device)
        self.opponents.take_seats(self.games, self.steps, seed)
        settings = self.config.learning
        self.learner.optimiser.param_groups[0]["lr"] = learning_rate = self.annealing * settings.learning_rate

        figures = self.play_and_learn(seed)

        self.steps += settings.games * settings.moves
        self.workers.share_buffers(self.learner.network)
        if scores := self.games.take_final_scores():
            figures["score"] = float(np.mean(scores))
        return {"learning_rate": learning_rate, **figures}

    @abc.abstractmethod
    def play_and_learn(self, seed: int) -> dict[str, float]:
        """The algorithm itself, for one rollout. Returns the figures that are logged as `train/NAME`."""

    @property
    def annealing(self) -> float:
        """The schedule's factor at this point of the run."""
        remaining = 1 - self.steps / self.config.steps
        factors = {"constant": 1.0, "linear": remaining, "stable-decay": min(2 * remaining, 1.0)}
        return factors[self.config.learning.schedule]

    def policy(self, observations: Tensor, masks: Tensor) -> MoveScores:
        with self.learner.autocast():
            return score_moves(self.learner.network, observations, masks)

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
