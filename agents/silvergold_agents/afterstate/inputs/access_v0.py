"""A byte for each cell of a position, which says how the cell could be covered."""

import numpy as np

from silvergold_agents.afterstate.inputs.counts_v0 import ODDS_BITS
from silvergold_env.engine.bits import EMPTY, Board, spread
from silvergold_env.engine.jit.bitboards import add_where
from silvergold_env.engine.jit.compiler import routine
from silvergold_env.engine.state import HAND_SIZE, NO_CARD, Record
from silvergold_env.engine.turn import touching_cells

# The fields of an access byte. Its lowest bit says whether the cell touches covered land.
A_HAND_CARD, ODDS_STEP = 2, 8


@routine
def write_covering_cards(game: Record, features: Record, lane: int, first: int, plane: np.ndarray) -> None:
    """A bit for each of eight cards from `first` on, if one is still hidden and could cover the cell."""
    spread(EMPTY, plane, 0)
    for card in range(first, first + 8):
        add_where(plane, features.reach[card, lane] if game.hidden[card] else EMPTY, 1 << (card - first))


@routine
def write_access(player: Record, free: Board, features: Record, lane: int, plane: np.ndarray) -> None:
    """The cell's odds, how many hand cards could cover it, and whether it touches covered land."""
    spread(touching_cells(player.land, free), plane, 0)
    for place in range(HAND_SIZE):
        held = features.held[place, lane]
        add_where(plane, EMPTY if held == NO_CARD else features.reach[max(held, 0), lane], A_HAND_CARD)
    for bit in range(ODDS_BITS):
        add_where(plane, features.digits[bit, lane], ODDS_STEP << bit)
