"""Memory for kernels: arrays on the stack, arrays that start on a cache line, and prefetching."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from silvergold_env.engine.jit.compiler import routine, widened

CACHE_LINE = 64
_FOR_WRITING, _INTO_OUTER_CACHE, _DATA = 1, 2, 1


@intrinsic
def _prefetch(typing: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(
            function, [builder.inttoptr(args[0], pointer), *map(word, (_FOR_WRITING, _INTO_OUTER_CACHE, _DATA))]
        )
        return context.get_dummy_value()

    return types.void(types.uintp), generate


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
def prefetch_row(array: np.ndarray, row: int) -> None:
    """A hint that `array[row]` is written soon. It touches nothing, so the row may lie past the end."""
    start = array.ctypes.data + np.uintp(row * array.strides[0])
    for offset in range(0, array.strides[0], CACHE_LINE):
        _prefetch(start + np.uintp(offset))


@routine
def bytes_to_line(array: np.ndarray) -> int:
    """How far into an array its first cache line begins."""
    return -widened(array.ctypes.data) & (CACHE_LINE - 1)


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """Zeros that start on a cache line, so that a vector of 64 bytes touches one line and not two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    room = np.zeros(size + CACHE_LINE, np.uint8)
    return room[-room.ctypes.data % CACHE_LINE :][:size].view(dtype).reshape(shape)


def aligned_copy(array: np.ndarray) -> np.ndarray:
    copy = aligned_zeros(array.shape, array.dtype)
    copy[:] = array
    return copy
