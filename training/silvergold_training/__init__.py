"""Self-play training for Silver & Gold."""

import importlib
from typing import TYPE_CHECKING, Any

from silvergold_env.io import extras
from silvergold_training.ppo.advantages import seat_advantages
from silvergold_training.run.config import Config

if TYPE_CHECKING:
    from silvergold_training.launch import train
    from silvergold_training.run.progress import Progress
    from silvergold_training.run.rewards import Step
    from silvergold_training.sb3.policies import IslandPolicy, PlacementPolicy, save_model

__all__ = ["Config", "IslandPolicy", "PlacementPolicy", "Progress", "Step", "save_model", "seat_advantages", "train"]

# Torch takes seconds to import, and a mistake in a config should be reported at once.
_WITH_TORCH = {
    "PlacementPolicy": "sb3.policies",
    "IslandPolicy": "sb3.policies",
    "Progress": "run.progress",
    "Step": "run.rewards",
    "save_model": "sb3.policies",
    "train": "launch",
}


def __getattr__(name: str) -> Any:
    if name not in _WITH_TORCH:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    extras.require("train", f"{__name__}.{name}")
    return getattr(importlib.import_module(f"{__name__}.{_WITH_TORCH[name]}"), name)
