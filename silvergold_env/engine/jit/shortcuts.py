"""Work that Numba does and our kernels do not need.

`compiler` leaves it out under a newer Numba than it was tested with, which is then slower to compile and to start.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.runtime import rtsys

from silvergold_env.engine.jit.cache import KernelCache


class _Unfinished(JITCodeLibrary):
    """A routine's code as it was written down, for kernels to link. It never becomes machine code by itself."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class RoutineCompiler(Compiler):
    """Numba would optimise a routine and make machine code of it, and then again inside each caller, at every level."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Unfinished(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class LightCache(KernelCache):
    """Numba would ready its whole compiler, SciPy included, before it loads machine code: half a second."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        return self._load_overload(signature, context)
