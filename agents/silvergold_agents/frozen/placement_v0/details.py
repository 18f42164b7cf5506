"""The keys of the `details` setting: a closer look at each wanted cell, and at each goal."""

import numpy as np

from silvergold_agents.afterstate.inputs.access_v0 import A_HAND_CARD, ODDS_STEP, write_access, write_covering_cards
from silvergold_agents.afterstate.inputs.patterns import DIAMONDS, diamond_class
from silvergold_env.engine.bits import CELLS, Board, lowest_cell, without_lowest
from silvergold_env.engine.jit.compiler import routine, widened
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.engine.state import MAX_GOALS, Record

_NUMBERS, _LEFTS, _FEW_LEFTS = 12, 8, 4  # how many of a goal's numbers, and of what it lacks, are told apart
_HARDSHIPS = 16  # the last is a dead goal's
_BYTE = 256
_EASES = 32

# Keys start at 1, so that 0 can stand for none.
_FREE_NEARBY, _WANTED_NEARBY, _CARDS, _STAKE, _GOAL, DETAIL_ROWS = np.cumsum(
    [1, DIAMONDS, DIAMONDS, _BYTE, _NUMBERS * _FEW_LEFTS * _EASES, _NUMBERS * _LEFTS * _HARDSHIPS]
).tolist()
_CELL_SLOTS = 4
_GOAL_SLOTS = CELLS * _CELL_SLOTS
DETAIL_SLOTS = _GOAL_SLOTS + MAX_GOALS

_ODDS, _REST = np.divmod(np.arange(_BYTE), ODDS_STEP)
_HAND_CARDS, _TOUCHES = np.divmod(_REST, A_HAND_CARD)
# From an access byte: a coarser one, and how hard the cell is to cover, from 0 to 5.
_EASE = (_ODDS // 4 * 2 + (_HAND_CARDS > 0)) * 2 + _TOUCHES
_HARDSHIP = np.sum([_ODDS < 8, _ODDS < 16, *((step > _ODDS) & (_HAND_CARDS == 0) for step in (4, 8, 16))], axis=0)


@routine
def write_details(game: Record, free: Board, features: Record, lane: int, slots: np.ndarray) -> None:
    """Fill the slots of the goals and of the wanted cells of seat 0. Other cells' slots are left as they are."""
    player, wanted = game.seats[0], features.wanted[lane]
    cards, access = scratch(CELLS, np.uint8), scratch(CELLS, np.uint8)
    write_covering_cards(game, features, lane, widened(0), cards)
    write_access(player, free, features, lane, access)
    for goal in range(MAX_GOALS):
        number, left = min(player.number[goal], _NUMBERS - 1), features.left[goal, lane]
        stake, hardship = _STAKE + (number * _FEW_LEFTS + min(max(left - 1, 0), _FEW_LEFTS - 1)) * _EASES, 0
        cells = wanted & player.symbols[goal]
        while cells:
            cell = lowest_cell(cells)
            first = cell * _CELL_SLOTS
            slots[first] = _FREE_NEARBY + diamond_class(free, cell)
            slots[first + 1] = _WANTED_NEARBY + diamond_class(wanted, cell)
            slots[first + 2] = _CARDS + cards[cell]
            slots[first + 3] = stake + _EASE[access[cell]]
            hardship += _HARDSHIP[access[cell]]
            cells = without_lowest(cells)
        hardship = _HARDSHIPS - 1 if features.dead[goal, lane] else min(hardship, _HARDSHIPS - 2)
        slots[_GOAL_SLOTS + goal] = _GOAL + (number * _LEFTS + min(max(left, 0), _LEFTS - 1)) * _HARDSHIPS + hardship


@routine
def _write_change(before: int, after: int, rows: tuple[int, int], keys: np.ndarray, key: int) -> int:
    """Both keys are always written, and kept only if they count: a branch here could not be predicted."""
    keys[key] = rows[0] + after
    key += (after != before) & (after != 0)
    keys[key] = rows[1] + before
    return key + ((after != before) & (before != 0))


@routine
def write_changes(
    before: np.ndarray,
    after: np.ndarray,
    wanted: tuple[Board, Board],
    rows: tuple[int, int],
    keys: np.ndarray,
    key: int,
) -> int:
    """Write the details that a move makes and unmakes, counted from those two `rows`. Returns the next key's place."""
    cells = wanted[0] | wanted[1]
    while cells:
        cell = lowest_cell(cells)
        is_wanted = widened((wanted[1] >> np.uint64(cell)) & np.uint64(1))
        for slot in range(cell * _CELL_SLOTS, (cell + 1) * _CELL_SLOTS):
            key = _write_change(widened(before[slot]), after[slot] * is_wanted, rows, keys, key)
        cells = without_lowest(cells)
    for slot in range(_GOAL_SLOTS, DETAIL_SLOTS):
        key = _write_change(widened(before[slot]), widened(after[slot]), rows, keys, key)
    return key
