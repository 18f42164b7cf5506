"""Stable-Baselines3 zips of the first release name `Settings` here."""

from silvergold_agents.features.placement_settings import PlacementSettings as Settings

__all__ = ["Settings"]
