"""How kernels and routines are compiled."""

import contextlib
import gc
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from silvergold_env.engine.jit.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels never allocate, so reference counting is off: it would cost an atomic operation for every array view.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_ROUTINE_OPTIONS = {**_OPTIONS, "no_cpython_wrapper": True}

_TAKES_SHORTCUTS = numba.version_info.short <= (0, 68)
if _TAKES_SHORTCUTS:
    from silvergold_env.engine.jit import shortcuts

    _ROUTINE_OPTIONS["pipeline_class"] = shortcuts.RoutineCompiler

_KEPT_ALIVE: list[Any] = []  # a dispatcher owns its machine code

# Numba compiles a routine anew for each width of integer, and for each constant, that it is called with.
widened = cast(Callable[[Any], int], np.int64)


def routine(function: Function) -> Function:
    """Compile a function that only other compiled code calls."""
    return cast(Function, numba.njit(**_ROUTINE_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A routine that is copied into its callers: a call passes each array as seven words or more, through memory."""
    return cast(Function, numba.njit(forceinline=True, **_ROUTINE_OPTIONS)(function))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    return cast(Function, _cached(function, nogil=True))


def machine_code(kernel: Any, arguments: tuple[Any, ...]) -> Callable[..., Any]:
    """A kernel for the types of these arguments. A call then skips finding the types, and nothing checks them."""
    return kernel.compile(tuple(map(numba.typeof, arguments)))


def lean_kernel(function: Function) -> Function:
    """A kernel so short that finding its arguments' types would take most of a call.

    The first call puts its `machine_code` in the kernel's place in its module. So call it as `module.name(...)`, and
    always with the same types. It keeps the GIL.
    """
    dispatcher = _cached(function, nogil=False)

    def first_call(*arguments: Any) -> Any:
        compiled = machine_code(dispatcher, arguments)
        setattr(sys.modules[function.__module__], function.__name__, compiled)
        return compiled(*arguments)

    _KEPT_ALIVE.append(dispatcher)
    return cast(Function, first_call)


def _cached(function: Callable[..., Any], nogil: bool) -> Any:
    dispatcher = numba.njit(nogil=nogil, **_OPTIONS)(function)
    # With nowhere to write, not even the user's cache folder, each process compiles for itself.
    with contextlib.suppress(RuntimeError, AttributeError, OSError):
        dispatcher._cache = (shortcuts.LightCache if _TAKES_SHORTCUTS else KernelCache)(function)
    return dispatcher


class _AroundCompilation(event.Listener):
    """Says once what the wait is for, and rests the garbage collector, which would take a tenth of it."""

    has_said, was_collecting, depth = False, False, 0

    def on_start(self, compilation: Any) -> None:
        if self._is_ours(compilation):
            if not self.has_said:
                self.has_said = True
                print("silvergold: compiling for this machine; later runs reuse the result.", file=sys.stderr)
            if self.depth == 0:
                self.was_collecting = gc.isenabled()
                gc.disable()
            self.depth += 1

    def on_end(self, compilation: Any) -> None:
        if self._is_ours(compilation):
            self.depth -= 1
            if self.depth == 0 and self.was_collecting:
                gc.enable()

    @staticmethod
    def _is_ours(compilation: Any) -> bool:
        return str(compilation.data["dispatcher"].py_func.__module__).startswith("silvergold_")


event.register("numba:compile", _AroundCompilation())
