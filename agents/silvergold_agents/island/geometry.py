"""Constant tables about the board: which cells lie around a cell, and which cells an action covers and touches."""

import functools
import itertools

import numpy as np

from silvergold_env.engine.bits import CELLS, SIDE
from silvergold_env.engine.state import ACTIONS, MAX_SHAPES, ORIENTATIONS, SLOTS
from silvergold_env.game.rules import Rules
from silvergold_env.game.shapes import oriented

OFF_BOARD = CELLS  # stands for a cell that does not exist
EDGES = ((0, 1), (1, 0), (0, -1), (-1, 0))
RING = (*EDGES, (1, 1), (1, -1), (-1, 1), (-1, -1))
DIAMOND = (*RING, (0, 2), (2, 0), (0, -2), (-2, 0))
ROLES = 3  # of a cell in a placement: covered, beside the shape once, and beside it twice or more
PLACEMENTS = (ACTIONS - 1) // SLOTS  # of one card

Steps = tuple[tuple[int, int], ...]


def cells_around(steps: Steps) -> np.ndarray:
    """(64, steps): the cell that lies so many rows and columns from each cell."""
    places = np.stack(np.divmod(np.arange(CELLS), SIDE), axis=1)[:, None] + np.array(steps)
    return np.where(((places >= 0) & (places < SIDE)).all(axis=2), places @ (SIDE, 1), OFF_BOARD)


@functools.lru_cache(maxsize=8)
def footprints(rules: Rules) -> np.ndarray:
    """For each card and placement, `cell * ROLES + role` of every cell that has a role, padded with OFF_BOARD's.

    The row is `(1 + card) * PLACEMENTS + orientation * 64 + position`, and the rows of no card are all padding.
    """
    covered = np.zeros((1 + MAX_SHAPES, ORIENTATIONS, SIDE, SIDE, SIDE, SIDE), bool)
    for (card, drawing), orientation in itertools.product(enumerate(rules.cards.values(), 1), range(ORIENTATIONS)):
        rows, columns = (grid := oriented(drawing, orientation)).shape
        for row, column in np.ndindex(SIDE + 1 - rows, SIDE + 1 - columns):
            covered[card, orientation, row, column, row : row + rows, column : column + columns] = grid
    flat = covered.reshape(-1, CELLS)
    touches = np.pad(flat, ((0, 0), (0, 1)))[:, cells_around(EDGES)].sum(axis=2)
    entries = np.arange(CELLS) * ROLES + np.where(flat, 0, np.minimum(touches, ROLES - 1))
    has_role = flat | (touches > 0)
    return np.sort(np.where(has_role, entries, OFF_BOARD * ROLES), axis=1)[:, : has_role.sum(axis=1).max()].copy()
