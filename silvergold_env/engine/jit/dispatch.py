"""Routines that are chosen by the type of a record, when their caller is compiled."""

from collections.abc import Callable, Mapping
from typing import Any

import numba
import numpy as np
from numba.extending import overload

from silvergold_env.engine.jit.compiler import _ROUTINE_OPTIONS


def by_first_record(routines: Mapping[np.dtype, Any]) -> Callable[..., Any]:
    """One name for several routines. A kernel can take no function as an argument and still be cached."""
    chosen = {numba.from_dtype(dtype): routine.py_func for dtype, routine in routines.items()}

    def dispatch(*arguments: Any) -> Any:
        raise TypeError("only compiled code can call a routine")

    overload(dispatch, jit_options=dict(_ROUTINE_OPTIONS), strict=False)(lambda *types: chosen.get(types[0]))
    return dispatch
