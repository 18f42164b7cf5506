"""PPO self-play for Silver & Gold."""

import importlib
from typing import TYPE_CHECKING, Any

from silvergold_env.io import extras
from silvergold_training.ppo.advantages import seat_advantages
from silvergold_training.run.config import Config

if TYPE_CHECKING:
    from silvergold_training.run.games import Step
    from silvergold_training.run.loop import train
    from silvergold_training.sb3.policies import PlacementPolicy, save_model

__all__ = ["Config", "PlacementPolicy", "Step", "save_model", "seat_advantages", "train"]

# Torch takes seconds to import, and a mistake in a config should be reported at once.
_WITH_TORCH = {
    "PlacementPolicy": "sb3.policies",
    "Step": "run.games",
    "save_model": "sb3.policies",
    "train": "run.loop",
}


def __getattr__(name: str) -> Any:
    if name not in _WITH_TORCH:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    extras.require("train", f"{__name__}.{name}")
    return getattr(importlib.import_module(f"{__name__}.{_WITH_TORCH[name]}"), name)
