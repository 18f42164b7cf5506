"""A run's final model, on its way from a worker to the benchmark's folder."""

import io
from collections.abc import Mapping
from typing import Any, NamedTuple

from silvergold_training.benchmark.tasks import Task

PLACE = "{}"  # in an agent's name, for the path of its file, so that the folder can be moved


class KeptModel(NamedTuple):
    agent: str
    suffix: str
    data: bytes
    reads_features: bool


def saved(model: Any, reference: str | None, settings: Mapping[str, Any] | None, task: Task) -> KeptModel:
    """A torch network, with the name and settings that build it if it is the user's own; or an SB3 model."""
    from torch import nn

    from silvergold_agents.networks.loading import model_file
    from silvergold_agents.networks.scoring import reads_features

    if not isinstance(model, nn.Module):
        model.save(zipped := io.BytesIO())
        return KeptModel(f"sb3:{PLACE}.zip", ".zip", zipped.getvalue(), reads_features(model.policy))
    stored = model_file(model, [(task.players, rules) for rules in task.all_rules], reference, settings)
    network = f"@{stored.named_network}" if stored.named_network else ""
    return KeptModel(f"{PLACE}.safetensors{network}", ".safetensors", stored.to_bytes(), reads_features(model))
