"""The networks, as plain torch modules. It needs the `train` extra."""

from silvergold_agents.networks.afterstate_policy import AfterstatePolicy
from silvergold_agents.networks.island import Encoding, IslandNetwork, PlacementHead, PlaneEncoder
from silvergold_agents.networks.move_scores import MoveScores
from silvergold_agents.networks.placement import (
    PlacementNetwork,
    _Critic,  # noqa: F401 (Stable-Baselines3 zips of the first release name it here)
)

__all__ = [
    "AfterstatePolicy",
    "Encoding",
    "IslandNetwork",
    "MoveScores",
    "PlacementHead",
    "PlacementNetwork",
    "PlaneEncoder",
]
