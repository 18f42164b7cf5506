"""Running jobs on processes of this machine."""

import contextlib
import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.context import SpawnContext, SpawnProcess
from typing import Any
from unittest import mock

import numba

from silvergold_agents.arena.dispatch import Job, Result, dispatch

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_FRUITLESS_POOLS = 3
_MOST_WORKERS = 61 if sys.platform == "win32" else sys.maxsize  # Windows waits on no more processes at once

_log = logging.getLogger(__name__)


def run_on_pool(
    function: Callable[[Job], Result], jobs: dict[int, Job], workers: int, if_deadly: Callable[[Job], Result] | None
) -> Iterator[tuple[int, Result]]:
    fruitless = 0
    while jobs:
        # A broken pool does not say which job broke it, so after a death the first one runs alone.
        first = min(jobs)
        tried = {first: jobs[first]} if fruitless and if_deadly else jobs
        try:
            with _pool(min(workers, len(tried))) as pool:
                for index, future in dispatch(pool, function, tried, workers):
                    yield index, future.result()
                    del jobs[index]
                    fruitless = 0
        except BrokenProcessPool:
            fruitless += 1
            if if_deadly and tried is not jobs:
                fruitless = 0
                yield first, if_deadly(jobs.pop(first))
            elif fruitless == _FRUITLESS_POOLS:
                raise ChildProcessError(
                    f"the worker processes died {fruitless} times in a row. An agent may be crashing or out of memory; "
                    'a script that starts workers must do so under `if __name__ == "__main__":`'
                ) from None
            else:
                _log.warning("A worker died. Its work is being done again.")


@contextlib.contextmanager
def _interrupt_held_back() -> Iterator[None]:
    """Ctrl-C reaches this process only afterwards, and on Unix never a process that is started meanwhile."""
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread() and callable(signal.getsignal(signal.SIGINT)):
            arrived: list[int] = []
            stack.callback(lambda: signal.raise_signal(signal.SIGINT) if arrived else None)
            handler = signal.signal(signal.SIGINT, lambda number, _: arrived.append(number))
            stack.callback(signal.signal, signal.SIGINT, handler)
        if sys.platform != "win32":
            blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, blocked)
        yield


class _Worker(SpawnProcess):
    def start(self) -> None:
        # Libraries read these variables as they are imported, which in a worker is before any code of ours runs.
        with _interrupt_held_back(), mock.patch.dict(os.environ, dict.fromkeys(_THREAD_VARIABLES, "1")):
            super().start()


class _Spawner(SpawnContext):
    """A fork would inherit the locks of torch's threads and of ours."""

    def __init__(self) -> None:
        self.workers: list[_Worker] = []

    def Process(self, *arguments: Any, **options: Any) -> _Worker:  # type: ignore[override]
        self.workers.append(_Worker(*arguments, **options))
        return self.workers[-1]


@contextlib.contextmanager
def _pool(workers: int) -> Iterator[Executor]:
    spawner = _Spawner()
    with ProcessPoolExecutor(min(workers, _MOST_WORKERS), spawner, _start_worker) as pool:
        try:
            yield pool
        except BaseException:
            for worker in spawner.workers:
                if worker.pid is not None:
                    worker.kill()
            raise


def _start_worker() -> None:
    """A worker leaves Ctrl-C to its parent, and ends with a parent that was killed."""

    def end_with_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr  # what a job prints must not mix with the parent's results
    threading.Thread(target=end_with_parent, daemon=True).start()
    numba.set_num_threads(1)  # not by NUMBA_NUM_THREADS: Numba raises if that changes once its threads have started
