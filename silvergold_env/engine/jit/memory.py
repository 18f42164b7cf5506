"""Memory for kernels: arrays on the stack, and arrays that start on a cache line."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from silvergold_env.engine.jit.compiler import routine, widened

CACHE_LINE = 64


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
