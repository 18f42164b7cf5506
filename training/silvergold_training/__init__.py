"""PPO self-play for Silver & Gold."""

import importlib
from typing import TYPE_CHECKING, Any

from silvergold_env import extras
from silvergold_training.advantages import seat_advantages
from silvergold_training.config import Config

if TYPE_CHECKING:
    from silvergold_training.policy import PlacementPolicy, save_model
    from silvergold_training.run import train
    from silvergold_training.tables import Step

__all__ = ["Config", "PlacementPolicy", "Step", "save_model", "seat_advantages", "train"]

# Torch takes seconds to import, and a mistake in a config should be reported at once.
_WITH_TORCH = {"PlacementPolicy": "policy", "Step": "tables", "save_model": "policy", "train": "run"}


def __getattr__(name: str) -> Any:
    if name not in _WITH_TORCH:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    extras.require("train", f"{__name__}.{name}")
    return getattr(importlib.import_module(f"{__name__}.{_WITH_TORCH[name]}"), name)
