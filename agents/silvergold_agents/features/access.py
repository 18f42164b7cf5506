"""A byte for each cell of a surveyed position, which says how the cell could be covered."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from silvergold_agents.features.counts import ODDS_BITS
from silvergold_env.engine.bits import CELLS, EMPTY, Board, cell_flags, spread
from silvergold_env.engine.jit.compiler import routine
from silvergold_env.engine.jit.simd import splat, vector_pointer
from silvergold_env.engine.state import HAND_SIZE, NO_CARD, Record
from silvergold_env.engine.turn import touching_cells

# The fields of an access byte. Its lowest bit says whether the cell touches covered land.
A_HAND_CARD, ODDS_STEP = 2, 8


@intrinsic
def _add_where(typing: Any, plane: Any, board: Any, amount: Any) -> Any:
    """Add to those of 64 bytes whose cells are on the board, as one vector."""
    vector = ir.VectorType(ir.IntType(8), CELLS)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        place = vector_pointer(context, builder, plane, args[0], context.get_constant(types.intp, 0), vector)
        before = builder.load(place, align=1)
        after = builder.add(before, splat(builder, vector, builder.trunc(args[2], ir.IntType(8))))
        builder.store(builder.select(cell_flags(builder, args[1]), after, before), place, align=1)
        return context.get_dummy_value()

    return types.void(plane, types.uint64, types.int64), generate


@routine
def write_covering_cards(game: Record, survey: Record, lane: int, first: int, plane: np.ndarray) -> None:
    """A bit for each of eight cards from `first` on, if one is still hidden and could cover the cell."""
    spread(EMPTY, plane, 0)
    for card in range(first, first + 8):
        _add_where(plane, survey.reach[card, lane] if game.hidden[card] else EMPTY, 1 << (card - first))


@routine
def write_access(player: Record, free: Board, survey: Record, lane: int, plane: np.ndarray) -> None:
    """The cell's odds, how many hand cards could cover it, and whether it touches covered land."""
    spread(touching_cells(player.land, free), plane, 0)
    for place in range(HAND_SIZE):
        held = survey.held[place, lane]
        _add_where(plane, EMPTY if held == NO_CARD else survey.reach[max(held, 0), lane], A_HAND_CARD)
    for bit in range(ODDS_BITS):
        _add_where(plane, survey.digits[bit, lane], ODDS_STEP << bit)
