"""The different ways round that a card can lie, and how turning and mirroring lead from one to another."""

import functools
from typing import NamedTuple

import numpy as np

from silvergold_env.engine.state import ORIENTATIONS
from silvergold_env.game.shapes import corner_cells, lowest_orientation, oriented


class Orientation(NamedTuple):
    cells: list[int]  # when it lies in the top-left corner
    height: int
    width: int
    turned: int  # the orientation after a quarter turn clockwise
    mirrored: int  # the orientation after mirroring it left to right, as it now lies


@functools.lru_cache(maxsize=256)
def orientations(drawing: str) -> dict[int, Orientation]:
    """Each different way that a drawing can lie, by the number that actions use for it."""
    grids = [oriented(drawing, orientation) for orientation in range(ORIENTATIONS)]
    return {
        lowest_orientation(drawing, grid): Orientation(
            corner_cells(grid),
            len(grid),
            len(grid[0]),
            lowest_orientation(drawing, np.rot90(grid, -1)),
            lowest_orientation(drawing, grid[:, ::-1]),
        )
        for grid in grids
    }
