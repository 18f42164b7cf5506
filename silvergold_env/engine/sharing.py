"""How threads share out the parts of one job without a lock.

A board of claims is an int64 array of zeros: one flag for each part, and then the count of finished parts.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from silvergold_env.engine.compiler import routine

_PATIENCE = 20_000  # looks at the count: about as long as another thread needs for its last part


@intrinsic
def _add_atomically(typing: Any, array: Any, index: Any, amount: Any) -> Any:
    """Add to `array[index]`, and yield what it held before."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        return builder.atomic_rmw("add", address, args[2], "acq_rel")

    return types.int64(array, types.intp, types.int64), generate


@routine
def claim(claims: np.ndarray, part: int) -> bool:
    """Whether this thread is the first to ask for a part."""
    return _add_atomically(claims, part, 1) == 0


@routine
def report(claims: np.ndarray, finished: int, waits: bool) -> bool:
    """Count this thread's parts as finished. If it `waits`, say whether all the others finish within a moment."""
    parts = len(claims) - 1
    _add_atomically(claims, parts, finished)
    for _ in range(_PATIENCE if waits else 0):  # noqa: SIM110
        if _add_atomically(claims, parts, 0) == parts:
            return True
    return False
