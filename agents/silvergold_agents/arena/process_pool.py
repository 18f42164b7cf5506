"""Running jobs on processes of this machine."""

import contextlib
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.context import SpawnContext, SpawnProcess
from typing import Any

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
def _one_thread_each() -> Iterator[None]:
    """Libraries read these variables as they are imported, which in a worker is before any code of ours runs."""
    before = {name: os.environ[name] for name in _THREAD_VARIABLES if name in os.environ}
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    try:
        yield
    finally:
        for name in _THREAD_VARIABLES:
            os.environ.pop(name, None)
        os.environ.update(before)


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
        with _interrupt_held_back(), _one_thread_each():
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
    lifeline, holder = spawner.Pipe(duplex=False)
    with (
        lifeline,
        holder,
        ProcessPoolExecutor(min(workers, _MOST_WORKERS), spawner, _start_worker, (lifeline,)) as pool,
    ):
        try:
            yield pool
        except BaseException:
            for worker in spawner.workers:
                if worker.pid is not None:
                    worker.kill()
            raise


def _start_worker(lifeline: Any) -> None:
    """A worker leaves Ctrl-C to its parent, and ends when a parent that was killed lets go of the lifeline.

    That is the end of a pipe, whose class differs on Windows.
    """

    def end_with_parent() -> None:
        with contextlib.suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr  # what a job prints must not mix with the parent's results
    threading.Thread(target=end_with_parent, daemon=True).start()
    numba.set_num_threads(1)  # not by NUMBA_NUM_THREADS: Numba raises if that changes once its threads have started
