"""Running jobs on a Dask cluster."""

import asyncio
import contextlib
import dataclasses
import functools
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from typing import Any, NoReturn

from silvergold_agents.arena.dispatch import Job, Result, dispatch
from silvergold_env.io import extras, fields

_LEAST_CLUSTER = 16  # workers may join later
_CONNECT_SECONDS = 10

_log = logging.getLogger(__name__)


class _Census:
    """Says when a cluster is left without workers. The jobs wait, since a batch system may send new ones."""

    def __init__(self, client: Any) -> None:
        self._client, self.threads = client, sum(client.nthreads().values())
        if not self.threads:
            _log.warning("The cluster has no workers yet. Waiting for one.")

    def __call__(self) -> None:
        had_workers, self.threads = self.threads > 0, sum(self._client.nthreads().values())
        if had_workers and not self.threads:
            _log.warning("The cluster has lost all its workers. Waiting for a new one; Ctrl-C stops the run.")


def _connect(address: str) -> Any:
    import distributed

    try:
        distributed.comm.get_address_host_port(address, strict=False)  # `Client` would be slow to say so
    except (ValueError, TypeError, NotImplementedError):
        raise ValueError(f"a scheduler's address looks like tcp://HOST:8786, not {fields.quote(address)}") from None
    try:
        return distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except OSError as error:
        raise ConnectionError(f"cannot reach a Dask scheduler at {fields.quote(address)}: {error}") from None


class _NoError(Exception):
    pass


@dataclasses.dataclass(frozen=True)
class _Parcel:
    """A result. If its worker dies just after handing it over, Dask's executor tries to unpack it as an error."""

    result: Any

    def __iter__(self) -> NoReturn:
        raise _NoError(self)


def _wrapped(function: Callable[[Job], Result], job: Job) -> _Parcel:
    return _Parcel(function(job))


def _unwrapped(future: Future[_Parcel]) -> Any:
    error = future.exception()
    return (error.args[0] if isinstance(error, _NoError) else future.result()).result


def _results(
    client: Any, function: Callable[[Job], Result], jobs: dict[int, Job], if_deadly: Callable[[Job], Result] | None
) -> Iterator[tuple[int, Result]]:
    from distributed import KilledWorker

    executor, census, suspects = client.get_executor(pure=False), _Census(client), []
    wrapped = functools.partial(_wrapped, function)
    for index, future in dispatch(executor, wrapped, jobs, max(census.threads, _LEAST_CLUSTER), census):
        if if_deadly and isinstance(future.exception(), KilledWorker):
            suspects.append(index)
        else:
            yield index, _unwrapped(future)
    for suspect in suspects:  # Dask blames every job that was waiting on a dead worker, so each runs alone
        for index, future in dispatch(executor, wrapped, {suspect: jobs[suspect]}, 1, census):
            died = isinstance(future.exception(), KilledWorker)
            yield index, if_deadly(jobs[index]) if if_deadly and died else _unwrapped(future)


@contextlib.contextmanager
def _without_connection_noise() -> Iterator[None]:
    """Dask's client logs a traceback for each attempt to reach a scheduler that is gone. We say so once."""

    def is_news(record: logging.LogRecord) -> bool:
        return not (record.exc_info and isinstance(record.exc_info[1], OSError | asyncio.CancelledError))

    loggers = [logging.getLogger(name) for name in ("distributed.client", "distributed.batched", "tornado.application")]
    with contextlib.ExitStack() as stack:
        for logger in loggers:
            logger.addFilter(is_news)
            stack.callback(logger.removeFilter, is_news)
        yield


def run_on_cluster(
    function: Callable[[Job], Result], jobs: dict[int, Job], address: str, if_deadly: Callable[[Job], Result] | None
) -> Iterator[tuple[int, Result]]:
    extras.require("cluster", "a Dask scheduler")
    from distributed import KilledWorker
    from distributed.comm import CommClosedError

    with _without_connection_noise(), _connect(address) as client:
        try:
            yield from _results(client, function, jobs, if_deadly)
        except KilledWorker as error:
            raise ChildProcessError(
                f"{error.allowed_failures + 1} workers died on the same job. An agent may be crashing or out of memory"
            ) from None
        except ImportError as error:
            raise ValueError(f"a worker cannot import what it needs ({error}): install it on every worker") from None
        except Exception as error:
            # What Dask raises depends on what the client was doing at that moment. The status covers a closed client,
            # whose error is a `ClosedClientError` in newer versions and a bare `Exception` in older ones.
            if isinstance(error, CancelledError | CommClosedError) or client.status != "running":
                raise ConnectionError(f"lost the Dask scheduler at {fields.quote(address)}") from None
            raise
