"""The processor's own instructions for a bitboard: 64 bits, one for each cell. `engine.bits` builds on them."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from silvergold_env.engine.jit.simd import splat, vector_pointer

SIDE = 8
CELLS = SIDE * SIDE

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


def _cell_flags(builder: Any, board: Any) -> Any:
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
        cells = builder.zext(_cell_flags(builder, args[0]), _BYTES)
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


@intrinsic
def add_where(typing: Any, plane: Any, board: Any, amount: Any) -> Any:
    """Add to those of 64 bytes whose cells are on the board, as one vector."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        place = vector_pointer(context, builder, plane, args[0], context.get_constant(types.intp, 0), _BYTES)
        before = builder.load(place, align=1)
        after = builder.add(before, splat(builder, _BYTES, builder.trunc(args[2], ir.IntType(8))))
        builder.store(builder.select(_cell_flags(builder, args[1]), after, before), place, align=1)
        return context.get_dummy_value()

    return types.void(plane, types.uint64, types.int64), generate
