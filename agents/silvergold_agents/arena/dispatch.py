"""Handing jobs to an executor, a few at a time, and waiting for them."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from typing import TypeVar

from silvergold_agents.references import portable_traceback

Job = TypeVar("Job")
Result = TypeVar("Result")


_JOBS_A_WORKER = 4  # a job may carry a model, so they are not all sent at once
_SECONDS_A_WAIT = 0.5  # on Windows, Ctrl-C does not interrupt a wait


def _run(function: Callable[[Job], Result], job: Job) -> Result:
    with portable_traceback():
        return function(job)


def dispatch(
    executor: Executor,
    function: Callable[[Job], Result],
    jobs: Mapping[int, Job],
    workers: int,
    when_idle: Callable[[], None] = lambda: None,
) -> Iterator[tuple[int, Future[Result]]]:
    """Yield each job's key and future as it finishes. `when_idle` is called after each wait in which none did."""
    waiting = iter(list(jobs.items()))
    running: dict[Future[Result], int] = {}
    while True:
        for index, job in itertools.islice(waiting, _JOBS_A_WORKER * workers - len(running)):
            running[executor.submit(_run, function, job)] = index
        if not running:
            return
        done = wait(running, _SECONDS_A_WAIT, FIRST_COMPLETED).done
        if not done:
            when_idle()
        for future in sorted(done, key=running.__getitem__):
            yield running.pop(future), future
