"""Bit tricks on boards. A board is a uint64 whose bit `row * 8 + column` stands for that cell.

Numba turns a mix of uint64 and signed integers into float64, so every board constant is a uint64.
"""

from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from silvergold_env.engine.compiler import routine

Board: TypeAlias = Any

SIDE = 8
CELLS = SIDE * SIDE
EMPTY = np.uint64(0)
FIRST_CELL = np.uint64(1)
FULL = ~EMPTY
_LEFT_COLUMN = np.uint64(0x0101010101010101)
_RIGHT_COLUMN = np.uint64(0x8080808080808080)

_BYTES = ir.VectorType(ir.IntType(8), CELLS)
_BITS = ir.VectorType(ir.IntType(1), CELLS)


@intrinsic
def count(typing: Any, board: Any) -> Any:
    """The number of cells on a board."""
    return types.int64(types.uint64), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def lowest_cell(typing: Any, board: Any) -> Any:
    """The lowest-numbered cell of a board, or 64 if it is empty."""
    defined_for_zero = ir.Constant(ir.IntType(1), 0)
    return types.int64(types.uint64), lambda context, builder, signature, args: builder.cttz(args[0], defined_for_zero)


def _plane_pointer(context: Any, builder: Any, array_type: Any, array: Any) -> Any:
    return builder.bitcast(context.make_array(array_type)(context, builder, array).data, _BYTES.as_pointer())


@intrinsic
def spread(typing: Any, board: Any, plane: Any) -> Any:
    """Write a board as 64 bytes of 0 or 1 at the start of `plane`, as one portable LLVM vector."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cells = builder.zext(builder.bitcast(args[0], _BITS), _BYTES)
        builder.store(cells, _plane_pointer(context, builder, plane, args[1]), align=1)
        return context.get_dummy_value()

    return types.void(types.uint64, plane), generate


@intrinsic
def gather(typing: Any, plane: Any) -> Any:
    """The board of the non-zero bytes among the first 64 of `plane`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cells = builder.load(_plane_pointer(context, builder, plane, args[0]), align=1)
        return builder.bitcast(builder.icmp_unsigned("!=", cells, ir.Constant(_BYTES, None)), ir.IntType(CELLS))

    return types.uint64(plane), generate


@intrinsic(prefer_literal=True)
def scratch(typing: Any, length: Any, dtype: Any) -> Any:
    """An uninitialised array of constant length on the stack. It lives until the calling function returns."""
    if not isinstance(length, types.IntegerLiteral):
        return None
    array_type = types.Array(dtype.dtype, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        item = context.get_data_type(array_type.dtype)
        data = cgutils.alloca_once(builder, item, size=length.literal_value)
        data.align = 64
        size = context.get_constant(types.intp, context.get_abi_sizeof(item))
        array = context.make_array(array_type)(context, builder)
        shape = [context.get_constant(types.intp, length.literal_value)]
        populate_array(array, data=data, shape=shape, strides=[size], itemsize=size, meminfo=None)
        return array._getvalue()

    return array_type(length, dtype), generate


@routine
def only(cell: int) -> Board:
    """The board that holds one cell."""
    return FIRST_CELL << np.uint64(cell)


@routine
def holds(board: Board, cell: int) -> bool:
    return (board >> np.uint64(cell)) & FIRST_CELL != EMPTY


@routine
def without_lowest(board: Board) -> Board:
    return board & (board - FIRST_CELL)


@routine
def nth_cell(board: Board, n: int) -> int:
    """The cell that has `n` lower cells on the board, by halving the range without branches."""
    cell = 0
    for width in (32, 16, 8, 4, 2, 1):
        below = count((board >> np.uint64(cell)) & (only(width) - FIRST_CELL))
        beyond = n >= below
        cell += width * beyond
        n -= below * beyond
    return cell


@routine
def moved_up(board: Board) -> Board:
    return board >> np.uint64(SIDE)


@routine
def moved_down(board: Board) -> Board:
    return board << np.uint64(SIDE)


@routine
def moved_left(board: Board) -> Board:
    return (board & ~_LEFT_COLUMN) >> FIRST_CELL


@routine
def moved_right(board: Board) -> Board:
    return (board & ~_RIGHT_COLUMN) << FIRST_CELL


@routine
def beside(board: Board) -> Board:
    """The cells that share an edge with a cell of the board."""
    return moved_up(board) | moved_down(board) | moved_left(board) | moved_right(board)


@routine
def inland(board: Board) -> Board:
    """The cells of the board whose four neighbours are on it too."""
    return board & moved_up(board) & moved_down(board) & moved_left(board) & moved_right(board)


@routine
def region(board: Board, start: Board) -> Board:
    """The cells of the board that can be reached from `start` over shared edges."""
    while True:
        grown = (start | beside(start)) & board
        if grown == start:
            return start
        start = grown
