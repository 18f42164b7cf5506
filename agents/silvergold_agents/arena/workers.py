"""Running independent jobs in this process, on a process pool or on a Dask cluster."""

import contextlib
import itertools
import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection
from typing import TypeVar

from silvergold_env.io import extras, fields

Job = TypeVar("Job")
Result = TypeVar("Result")

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")
_FRUITLESS_POOLS = 3
_JOBS_A_WORKER = 4  # handed out at a time: a job may carry a model, so they are not all sent at once
_LEAST_CLUSTER = 16  # workers may join a cluster later
_CONNECT_SECONDS = 10
_MOST_WORKERS = 61 if sys.platform == "win32" else sys.maxsize  # Windows waits on no more processes at once

_log = logging.getLogger(__name__)


def read_workers(workers: int, scheduler: str | None) -> int:
    workers = fields.whole_number(workers, "workers", 1)
    if scheduler is not None and workers > 1:
        raise ValueError("give workers or a scheduler, not both: a cluster has its own workers")
    return workers


def run_jobs(
    function: Callable[[Job], Result],
    jobs: Sequence[Job],
    workers: int = 1,
    scheduler: str | None = None,
    if_deadly: Callable[[Job], Result] | None = None,
) -> Generator[tuple[int, Result], None, None]:
    """Yield each job's index and result as it finishes. A job whose worker dies is run again.

    An exception from a job, or closing the generator, stops the others. So does a job that keeps killing its worker,
    unless `if_deadly` gives a result in its place.
    """
    if scheduler is not None:
        yield from _on_cluster(function, dict(enumerate(jobs)), scheduler, if_deadly)
    elif workers > 1 and (len(jobs) > 1 or if_deadly):
        yield from _on_pool(function, dict(enumerate(jobs)), workers, if_deadly)
    else:
        yield from enumerate(map(function, jobs))


@contextlib.contextmanager
def one_torch_thread() -> Iterator[None]:
    """Sums are rounded differently on more threads, so a network could choose another move than in a worker."""
    torch = sys.modules.get("torch")
    with contextlib.ExitStack() as stack:
        if torch is not None:
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        yield


def _finished(
    executor: Executor, function: Callable[[Job], Result], jobs: Mapping[int, Job], workers: int
) -> Iterator[tuple[int, Future[Result]]]:
    waiting = iter(list(jobs.items()))
    running: dict[Future[Result], int] = {}
    while True:
        for index, job in itertools.islice(waiting, _JOBS_A_WORKER * workers - len(running)):
            running[executor.submit(function, job)] = index
        if not running:
            return
        for future in sorted(wait(running, return_when=FIRST_COMPLETED).done, key=running.__getitem__):
            yield running.pop(future), future


def _on_pool(
    function: Callable[[Job], Result], jobs: dict[int, Job], workers: int, if_deadly: Callable[[Job], Result] | None
) -> Iterator[tuple[int, Result]]:
    fruitless = 0
    while jobs:
        # A broken pool does not say which job broke it, so after a death the first one runs alone.
        first = min(jobs)
        tried = {first: jobs[first]} if fruitless and if_deadly else jobs
        try:
            with _pool(min(workers, len(tried))) as pool:
                for index, future in _finished(pool, function, tried, workers):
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
def _pool(workers: int) -> Iterator[Executor]:
    context = multiprocessing.get_context("spawn")  # a fork would inherit the locks of torch's and our threads
    lifeline, holder = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(min(workers, _MOST_WORKERS), context, _start_worker, (lifeline,))
    # Libraries read these as they are imported, which in a worker is before any initializer runs.
    before = {name: os.environ[name] for name in _THREAD_VARIABLES if name in os.environ}
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    try:
        yield pool
        pool.shutdown()
    finally:
        holder.close()
        pool.shutdown(cancel_futures=True)
        lifeline.close()
        for name in _THREAD_VARIABLES:
            os.environ.pop(name, None)
        os.environ.update(before)


def _start_worker(lifeline: Connection) -> None:
    """A worker ends when its parent lets go of the lifeline: after an error, at Ctrl-C, or by dying."""

    def end_with_parent() -> None:
        with contextlib.suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr  # what a job prints must not mix with the parent's results
    threading.Thread(target=end_with_parent, daemon=True).start()


def _on_cluster(
    function: Callable[[Job], Result], jobs: dict[int, Job], address: str, if_deadly: Callable[[Job], Result] | None
) -> Iterator[tuple[int, Result]]:
    extras.require("cluster", "a Dask scheduler")
    import distributed

    try:
        distributed.comm.get_address_host_port(address, strict=False)  # `Client` would be slow to say so
    except (ValueError, TypeError, NotImplementedError):
        raise ValueError(f"a scheduler's address looks like tcp://HOST:8786, not {fields.quote(address)}") from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except OSError as error:
        raise ConnectionError(f"cannot reach a Dask scheduler at {fields.quote(address)}: {error}") from None
    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            _log.warning("The cluster has no workers yet. Waiting for one.")
        try:
            executor = client.get_executor(pure=False)
            suspects = []
            for index, future in _finished(executor, function, jobs, max(threads, _LEAST_CLUSTER)):
                if if_deadly and isinstance(future.exception(), distributed.KilledWorker):
                    suspects.append(index)
                else:
                    yield index, future.result()
            for index in suspects:  # Dask blames every job that was waiting on a dead worker, so each runs alone
                future = executor.submit(function, jobs[index])
                died = isinstance(future.exception(), distributed.KilledWorker)
                yield index, if_deadly(jobs[index]) if if_deadly and died else future.result()
        except distributed.KilledWorker as error:
            raise ChildProcessError(
                f"{error.allowed_failures + 1} workers died on the same job. An agent may be crashing or out of memory"
            ) from None
        except CancelledError:
            raise ConnectionError(f"lost the Dask scheduler at {fields.quote(address)}") from None
        except ImportError as error:
            raise ValueError(f"a worker cannot import what it needs ({error}): install it on every worker") from None
