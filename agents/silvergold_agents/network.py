"""The networks, as plain torch modules. It needs the `train` extra."""

from silvergold_agents.afterstate.network import AfterstatePolicy, NTupleNetwork
from silvergold_agents.afterstate.own_network import ValueNetwork
from silvergold_agents.frozen.placement_v0.network import (
    PlacementNetwork,
    _Critic,  # noqa: F401 (stored zips name it here: see pickled_names.py)
)
from silvergold_agents.island.network import Encoding, IslandNetwork, PlacementHead, PlaneEncoder
from silvergold_agents.networks.move_scores import MoveScores

__all__ = [
    "AfterstatePolicy",
    "Encoding",
    "IslandNetwork",
    "MoveScores",
    "NTupleNetwork",
    "PlacementHead",
    "PlacementNetwork",
    "PlaneEncoder",
    "ValueNetwork",
]
