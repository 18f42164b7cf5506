"""Stable-Baselines3 zips of the first release name `Settings` here."""

from silvergold_agents.frozen.placement_v0.settings import PlacementSettings as Settings

__all__ = ["Settings"]
