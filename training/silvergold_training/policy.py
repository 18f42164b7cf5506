"""Stable-Baselines3 zips of the first release name the policy here. The policies are in `sb3/`."""

from silvergold_training.sb3.policies import PlacementPolicy

__all__ = ["PlacementPolicy"]
