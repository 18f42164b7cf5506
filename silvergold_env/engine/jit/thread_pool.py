"""Running a kernel over a range of games on several cores.

Kernels release the GIL, so plain threads serve. Numba's own threading layers do not: one kills a forked child, and
the other aborts when two Python threads enter it.
"""

import contextlib
import functools
import os
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from silvergold_env.engine.jit import work_sharing
from silvergold_env.engine.jit.compiler import machine_code
from silvergold_env.engine.jit.cores import Backoff, usable_cores
from silvergold_env.engine.jit.memory import aligned_zeros

_SHORT_PAUSE = 1e-3  # seconds; about what `work_sharing.LONG_WAIT` takes
_LONG_ROUND = 128  # parts a thread; beside so many, waking it takes no time to speak of


@functools.cache
def _executor() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(usable_cores(), thread_name_prefix="silvergold")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_executor.cache_clear)  # a child has none of its parent's threads


class ThreadPool:
    """Threads that call `kernel(control, thread, *arrays)` together, as `work_sharing` says.

    Waking a thread takes about as long as a whole round. So while rounds follow each other closely, the helpers stay
    in the kernel and watch for the next, for about a millisecond. Between rounds that lie further apart, they sleep.
    On a busy machine that spinning would take time from other programs, so `Backoff` then leaves helpers out.
    """

    _latest: memoryview | None = None  # the control block of the pool that ran last

    def __init__(self, kernel: Callable[..., None], parts: int, threads: int, arrays: tuple[Any, ...]) -> None:
        self._source, self._parts, self._threads, self._arrays = kernel, parts, threads, arrays
        self._flags = work_sharing.FIRST_CLAIM + parts
        self._control = aligned_zeros((self._flags + threads,), np.int64)
        self._numbers = self._control.data  # reads and writes one number several times sooner than the array does
        self._numbers[work_sharing.PARTS], self._numbers[work_sharing.THREADS] = parts, threads
        self._helpers: dict[int, Future[None]] = {}
        self._executor: ThreadPoolExecutor | None = None
        self._backoff, self._may_spin = Backoff(threads), parts < _LONG_ROUND * threads
        self._rested_since, self._processor_time = -np.inf, 0.0

    @functools.cached_property
    def _kernel(self) -> Callable[..., None]:
        return machine_code(self._source, (self._control, work_sharing.LEADER, *self._arrays))

    def run(self) -> None:
        if self._threads == 1 or self._numbers[work_sharing.THREADS] == self._backoff.threads(time.perf_counter()) == 1:
            self._kernel(self._control, work_sharing.LEADER, *self._arrays)
            self.settle()
            return
        numbers, executor, now = self._numbers, _executor(), time.perf_counter()
        threads, latest = self._backoff.threads(now), ThreadPool._latest
        spins = self._may_spin and threads > 1 and latest is numbers and now - self._rested_since < _SHORT_PAUSE
        if latest is not None and latest is not numbers:
            latest[work_sharing.PATIENCE] = work_sharing.SHORT_WAIT  # another pool's helpers must make room
        numbers[work_sharing.PATIENCE] = work_sharing.LONG_WAIT if spins else work_sharing.SHORT_WAIT
        numbers[work_sharing.THREADS], ThreadPool._latest = threads, numbers
        if executor is not self._executor:  # after a fork
            self._control[self._flags :], self._executor = work_sharing.ASLEEP, executor
        for thread in range(1, threads):
            if numbers[self._flags + thread] == work_sharing.ASLEEP:
                numbers[self._flags + thread] = work_sharing.AWAKE
                with contextlib.suppress(RuntimeError):  # once the main thread has ended, the executor takes no work
                    self._helpers[thread] = executor.submit(self._kernel, self._control, thread, *self._arrays)
        self._kernel(self._control, work_sharing.LEADER, *self._arrays)
        self.settle()
        now, processor_time = time.perf_counter(), time.process_time()
        if spins:
            self._backoff.record(now, now - self._rested_since, processor_time - self._processor_time)
        self._rested_since, self._processor_time = now, processor_time

    def settle(self) -> None:
        """Wait for a helper that lost its core in mid-part. After an interrupted `run`, one may still be at work."""
        while (
            self._threads > 1 and self._numbers[work_sharing.FINISHED] < self._numbers[work_sharing.ROUND] * self._parts
        ):
            for helper in self._helpers.values():
                if helper.done():
                    helper.result()
            time.sleep(_SHORT_PAUSE / 10)
