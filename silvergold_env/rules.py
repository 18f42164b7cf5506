"""Stable-Baselines3 zips of the first release name these classes here. The rules are in `game/rules.py`."""

from silvergold_env.game.rules import FrozenMapping, Rules

__all__ = ["FrozenMapping", "Rules"]
