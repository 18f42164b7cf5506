"""A run's final model, on its way from a worker to the benchmark's folder."""

import dataclasses
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from silvergold_agents.registry import is_sb3_model
from silvergold_env.io import fields
from silvergold_training.benchmark.tasks import Task

PLACE = "{}"  # in an agent's name, for the path of its file, so that the folder can be moved


class KeptModel(NamedTuple):
    agent: str
    suffix: str
    data: bytes


@dataclasses.dataclass(frozen=True)
class ModelToKeep:
    """A torch network, with the name and settings that build it if it is the user's own; or an SB3 model."""

    model: Any
    reference: str | None
    settings: Mapping[str, Any] | None

    def __post_init__(self) -> None:
        from torch import nn

        if not (isinstance(self.model, nn.Module) or is_sb3_model(self.model)):
            raise ValueError(
                f"keep() needs a torch network or a Stable-Baselines3 model, not {fields.quote(self.model)}"
            )

    @property
    def reads_features(self) -> bool:
        from torch import nn

        from silvergold_agents.networks.scoring import reads_features

        return reads_features(self.model if isinstance(self.model, nn.Module) else self.model.policy)

    def saved(self, task: Task) -> KeptModel:
        from torch import nn

        from silvergold_agents.networks.loading import model_file

        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "model.zip"
            if not isinstance(self.model, nn.Module):
                self.model.save(path)
                return KeptModel(f"sb3:{PLACE}.zip", ".zip", path.read_bytes())
            games = [(task.players, rules) for rules in task.all_rules]
            (stored := model_file(self.model, games, self.reference, self.settings)).save(path)
            network = f"@{stored.settings['network']}" if stored.kind == "own" else ""
            return KeptModel(f"{PLACE}.safetensors{network}", ".safetensors", path.read_bytes())
