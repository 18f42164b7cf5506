"""The versions of the observation. `Rules.version` picks one, and kernels find that number in their card table.

A version is a module with the five functions of `Layout`.
"""

from collections.abc import Callable
from typing import Protocol, cast

import numpy as np

from silvergold_env.engine.bits import SIDE
from silvergold_env.engine.jit.compiler import inlined
from silvergold_env.engine.observation import v0
from silvergold_env.engine.observation.planes import Plane
from silvergold_env.engine.state import MAX_PLAYERS, Record


class Layout(Protocol):
    """What a version's module defines. The last three are routines."""

    def observation_planes(self, players: int) -> list[Plane]: ...
    def state_planes(self, players: int) -> list[Plane]: ...
    def write_observation(self, game: Record, cards: Record, observer: int, planes: np.ndarray) -> None: ...
    def write_state(self, game: Record, cards: Record, planes: np.ndarray) -> None: ...
    def read_observation(self, planes: np.ndarray, cards: Record, game: Record) -> None: ...


LAYOUTS: tuple[Layout, ...] = (v0,)  # a version's number is its place here


def _by_version(name: str, version: int = 0) -> Callable[..., None]:
    """One routine for all the layouts, which calls that of `cards.version`. The card table is its second argument."""
    own = getattr(LAYOUTS[version], name)
    if version == len(LAYOUTS) - 1:
        return cast(Callable[..., None], own)
    later = _by_version(name, version + 1)

    def choose(*arguments: Record) -> None:
        if arguments[1].version == version:
            own(*arguments)
        else:
            later(*arguments)

    return inlined(choose)


write_observation = _by_version("write_observation")
write_state = _by_version("write_state")
read_observation = _by_version("read_observation")


def _shapes(planes: Callable[[int], list[Plane]]) -> dict[int, tuple[int, int, int]]:
    return {players: (len(planes(players)), SIDE, SIDE) for players in range(1, MAX_PLAYERS + 1)}


# By version, and then by the number of players.
OBSERVATION_SHAPES = tuple(_shapes(layout.observation_planes) for layout in LAYOUTS)
STATE_SHAPES = tuple(_shapes(layout.state_planes) for layout in LAYOUTS)
