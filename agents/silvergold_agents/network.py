"""The networks, as plain torch modules. It needs the `train` extra."""

from silvergold_agents.networks.placement import (
    MoveScores,
    PlacementNetwork,
    _Critic,  # noqa: F401 (Stable-Baselines3 zips of the first release name it here)
)

__all__ = ["MoveScores", "PlacementNetwork"]
