"""Stable-Baselines3 zips of the first release name `Settings` here."""

from silvergold_agents.features.placement_v0 import Settings

__all__ = ["Settings"]
