"""Self-play training for Silver & Gold."""

import importlib
from typing import TYPE_CHECKING, Any

from silvergold_env.io import extras
from silvergold_training.ppo.advantages import has_target, seat_advantages

if TYPE_CHECKING:
    from silvergold_training.config.config import Config
    from silvergold_training.launch import train
    from silvergold_training.run.progress import Progress
    from silvergold_training.run.rewards import Step
    from silvergold_training.sb3.policies import IslandPolicy, PlacementPolicy, save_model

__all__ = [
    "Config",
    "IslandPolicy",
    "PlacementPolicy",
    "Progress",
    "Step",
    "has_target",
    "save_model",
    "seat_advantages",
    "train",
]

# Each is imported when it is asked for: torch takes seconds, and a mistake in a config should be reported at once.
_OF_THE_EXTRA = {
    "Config": "config.config",
    "PlacementPolicy": "sb3.policies",
    "IslandPolicy": "sb3.policies",
    "Progress": "run.progress",
    "Step": "run.rewards",
    "save_model": "sb3.policies",
    "train": "launch",
}


def __getattr__(name: str) -> Any:
    if name not in _OF_THE_EXTRA:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    extras.require("train", f"{__name__}.{name}")
    return getattr(importlib.import_module(f"{__name__}.{_OF_THE_EXTRA[name]}"), name)
