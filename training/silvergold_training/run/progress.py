"""What a callback is told."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from torch import nn

from silvergold_agents.model_file import ModelFile
from silvergold_env.io import fields, files

OBJECTIVE = "silvergold_objective"  # an attribute of a network in training


@dataclasses.dataclass(frozen=True)
class Progress:
    """A run after one of its rollouts.

    Attributes:
        steps: The moves that all workers have made so far.
        seconds: The time that the run has trained, earlier starts included.
        metrics: The rollout's figures as `train/NAME`, and `share/OPPONENT` and the rest if it was evaluated.
        network: The network in training. Look at it, but do not change it: other workers have their own copies.
        folder: The run's folder.
    """

    steps: int
    seconds: float
    metrics: dict[str, float]
    network: nn.Module
    folder: Path
    _model: Callable[[], ModelFile] = dataclasses.field(repr=False)

    def save(self, path: files.PathLike) -> None:
        """Save the model as it is now, with the games and the objective that it is trained for."""
        self._model().save(path)

    def log(self, **figures: float) -> None:
        """Add figures of your own to `metrics.csv` and TensorBoard, as `user/NAME`."""
        for name, figure in figures.items():
            self.metrics[f"user/{fields.label(name, 'a metric')}"] = float(figure)


Callback: TypeAlias = Callable[[Progress], bool | None]
