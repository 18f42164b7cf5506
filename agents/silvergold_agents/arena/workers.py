"""Running independent jobs in this process, on a process pool or on a Dask cluster."""

import contextlib
import sys
from collections.abc import Callable, Generator, Iterator, Sequence

from silvergold_agents.arena.cluster import run_on_cluster
from silvergold_agents.arena.dispatch import Job, Result
from silvergold_agents.arena.process_pool import run_on_pool
from silvergold_env.io import fields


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
        yield from run_on_cluster(function, dict(enumerate(jobs)), scheduler, if_deadly)
    elif workers > 1 and (len(jobs) > 1 or if_deadly):
        yield from run_on_pool(function, dict(enumerate(jobs)), workers, if_deadly)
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
