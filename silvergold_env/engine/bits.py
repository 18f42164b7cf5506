"""Bit tricks on boards. A board is a uint64 whose bit `row * 8 + column` stands for that cell.

Numba turns a mix of uint64 and signed integers into float64, so every board constant is a uint64.
"""

from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from silvergold_env.engine.jit.compiler import routine
from silvergold_env.engine.jit.simd import splat, vector_pointer

Board: TypeAlias = Any

SIDE = 8
CELLS = SIDE * SIDE
EMPTY = np.uint64(0)
FIRST_CELL = np.uint64(1)
FULL = ~EMPTY
_LEFT_COLUMN = np.uint64(0x0101010101010101)
_RIGHT_COLUMN = np.uint64(0x8080808080808080)

_BYTES = ir.VectorType(ir.IntType(8), CELLS)
# Row r is taken from copy r of the board, so that no byte has far to go.
_ROW_OF_EACH_CELL = ir.Constant(ir.VectorType(ir.IntType(32), CELLS), [c // SIDE * (SIDE + 1) for c in range(CELLS)])
_BIT_OF_EACH_CELL = ir.Constant(_BYTES, [1 << cell % SIDE for cell in range(CELLS)])


@intrinsic
def count(typing: Any, board: Any) -> Any:
    """The number of cells on a board."""
    return types.int64(types.uint64), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def lowest_cell(typing: Any, board: Any) -> Any:
    """The lowest-numbered cell of a board, or 64 if it is empty."""
    defined_for_zero = ir.Constant(ir.IntType(1), 0)
    return types.int64(types.uint64), lambda context, builder, signature, args: builder.cttz(args[0], defined_for_zero)


def cell_flags(builder: Any, board: Any) -> Any:
    """The LLVM vector of a board's 64 cells: each row's byte is copied to its eight cells, and each tests its own bit.

    LLVM has a shorter way to say that, a cast to 64 single bits, but without AVX-512 it may then move the bits one by
    one, which takes 30 times as long.
    """
    copies = builder.bitcast(splat(builder, ir.VectorType(ir.IntType(64), SIDE), board), _BYTES)
    rows = builder.shuffle_vector(copies, copies, _ROW_OF_EACH_CELL)
    return builder.icmp_unsigned("==", builder.and_(rows, _BIT_OF_EACH_CELL), _BIT_OF_EACH_CELL)


@intrinsic
def spread(typing: Any, board: Any, array: Any, start: Any) -> Any:
    """Write a board as 64 bytes of 0 or 1 from `array[start]` on; the array is read as if it were flat."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cells = builder.zext(cell_flags(builder, args[0]), _BYTES)
        builder.store(cells, vector_pointer(context, builder, array, args[1], args[2], _BYTES), align=1)
        return context.get_dummy_value()

    return types.void(types.uint64, array, types.intp), generate


@intrinsic
def gather(typing: Any, array: Any, start: Any) -> Any:
    """The board of the non-zero bytes among the 64 from `array[start]` on."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cells = builder.load(vector_pointer(context, builder, array, args[0], args[1], _BYTES), align=1)
        return builder.bitcast(builder.icmp_unsigned("!=", cells, ir.Constant(_BYTES, None)), ir.IntType(CELLS))

    return types.uint64(array, types.intp), generate


@intrinsic(prefer_literal=True)
def scratch(typing: Any, length: Any, dtype: Any) -> Any:
    """An uninitialised array of constant length on the stack. It lives until the calling function returns."""
    if not isinstance(length, types.IntegerLiteral):
        return None
    array_type = types.Array(dtype.dtype, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        item = context.get_data_type(array_type.dtype)
        # As bytes, since Numba clears the first item, and LLVM takes seconds to split that store for a large record.
        room = cgutils.alloca_once(builder, ir.IntType(8), size=length.literal_value * context.get_abi_sizeof(item))
        room.align = 64
        data = builder.bitcast(room, item.as_pointer())
        size = context.get_constant(types.intp, context.get_abi_sizeof(item))
        array = context.make_array(array_type)(context, builder)
        shape = [context.get_constant(types.intp, length.literal_value)]
        context.populate_array(array, data=data, shape=shape, strides=[size], itemsize=size, meminfo=None)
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
def bridges(board: Board) -> Board:
    """Of a connected board without holes, the cells that would split it if they were taken away.

    With no hole to go around, two neighbours of a cell are joined either through the ring of eight about it or not at
    all. So walk that ring clockwise, and count the neighbours at which a run of cells ends.
    """
    north, east, south, west = moved_down(board), moved_left(board), moved_up(board), moved_right(board)
    ends_north, ends_east = north & ~(moved_left(north) & east), east & ~(moved_left(south) & south)
    ends_south, ends_west = south & ~(moved_right(south) & west), west & ~(moved_right(north) & north)
    two_of_a_pair = (ends_north & ends_east) | (ends_south & ends_west)
    return board & (two_of_a_pair | ((ends_north | ends_east) & (ends_south | ends_west)))
