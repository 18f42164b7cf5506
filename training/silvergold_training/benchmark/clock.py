"""The seconds of training. What a process pays only once is left out, or the first algorithm would pay for all."""

import contextlib
import functools
import importlib
from collections.abc import Iterator
from time import perf_counter
from typing import Any

from numba.core import event


class Stopwatch(event.Listener):
    """It runs from its creation, except between `on_start` and `on_end` of a pause. Pauses may be nested."""

    def __init__(self) -> None:
        self._started = self._paused_at = perf_counter()
        self._pauses = 0

    @property
    def seconds(self) -> float:
        return (self._paused_at if self._pauses else perf_counter()) - self._started

    def on_start(self, _: Any = None) -> None:
        if not self._pauses:
            self._paused_at = perf_counter()
        self._pauses += 1

    def on_end(self, _: Any = None) -> None:
        if self._pauses == 1:
            self._started += perf_counter() - self._paused_at
        self._pauses = max(self._pauses - 1, 0)  # another thread may end a compilation that began before this watch

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        self.on_start()
        try:
            yield
        finally:
            self.on_end()

    def paused_by_numba(self) -> contextlib.AbstractContextManager[Any]:
        """Numba holds this lock while it compiles a function, and while it loads one from its cache."""
        return event.install_listener("numba:compiler_lock", self)


@functools.cache
def warm_up() -> None:
    """Import what `Trial.env` imports, and what torch imports only when an optimiser first steps."""
    import torch

    importlib.import_module("silvergold_training.benchmark.counted_env")
    weight = torch.zeros(1, requires_grad=True)
    weight.sum().backward()
    torch.optim.Adam([weight]).step()
