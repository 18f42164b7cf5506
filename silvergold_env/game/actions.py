"""Action numbers, and what they stand for."""

import operator
from typing import Any, NamedTuple

import numpy as np

from silvergold_env.engine.bits import CELLS, SIDE
from silvergold_env.engine.state import ACTIONS, ORIENTATIONS, SLOTS, STRIKE
from silvergold_env.game.shapes import CELL_NAMES
from silvergold_env.io import fields


class Placement(NamedTuple):
    """Which card, which way round, and the cell of the top-left corner of its bounding box."""

    slot: int
    orientation: int
    position: int

    @property
    def row(self) -> int:
        return self.position // SIDE

    @property
    def column(self) -> int:
        return self.position % SIDE


def read_action(action: Any) -> int:
    """An action as an int, from any integer type."""
    if type(action) is int and 0 <= action < ACTIONS:
        return action
    try:
        number = -1 if isinstance(action, bool | np.bool) else operator.index(action)
    except TypeError:
        number = -1
    if not 0 <= number < ACTIONS:
        raise ValueError(f"an action must be an integer from 0 to {STRIKE}, not {fields.quote(action)}")
    return number


def encode_action(slot: int, orientation: int, position: int) -> int:
    """The number of a placement. The strike is `STRIKE`."""
    pose = fields.whole_number(slot, "slot", 0, SLOTS - 1) * ORIENTATIONS
    pose += fields.whole_number(orientation, "orientation", 0, ORIENTATIONS - 1)
    return pose * CELLS + fields.whole_number(position, "position", 0, CELLS - 1)


def decode_action(action: int) -> Placement | None:
    """The placement that an action stands for, or None for the strike."""
    action = read_action(action)
    if action == STRIKE:
        return None
    pose, position = divmod(action, CELLS)
    slot, orientation = divmod(pose, ORIENTATIONS)
    return Placement(slot, orientation, position)


def cell_name(cell: int) -> str:
    """Columns are a to h from the left and rows 1 to 8 from the top, so cell 26 is c4."""
    return CELL_NAMES[fields.whole_number(cell, "cell", 0, CELLS - 1)]


def cell_number(name: str) -> int:
    if (known := fields.match(name, CELL_NAMES)) is None:
        raise ValueError(f"a cell is named from a1 to h8, not {fields.quote(name)}")
    return CELL_NAMES.index(known)
