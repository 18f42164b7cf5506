"""Starting the workers of a run on this machine, or joining those that `torchrun` has started."""

import contextlib
import datetime
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest import mock

import torch
from torch import distributed

from silvergold_env.engine.jit.cores import usable_cores
from silvergold_training.run.config import AUTO, Config
from silvergold_training.run.workers import WorkerLost, Workers, talking

# A process that ends closes its connections, and is missed at once. This limit is for one that hangs.
_PATIENCE = datetime.timedelta(minutes=10)
_LEAST_STEPS = 100_000  # a shorter run is over before a second process has made up for its start
_LEAST_MINIBATCH, _LEAST_GAMES = 128, 32  # for each worker; with less, Python's own time is most of a step


def _loopback() -> str | None:
    return next((name for _, name in socket.if_nameindex() if name in ("lo", "lo0")), None)


def count_workers(config: Config, device: torch.device, before: int | None = None) -> int:
    """How many processes to train in. `before` is the number that a resumed run had, which `auto` keeps if it can."""
    can_meet = distributed.is_available() and not distributed.is_initialized() and _loopback() is not None
    if isinstance(config.workers, int):
        if config.workers > 1 and not can_meet:
            raise ValueError(
                "several workers need Linux or macOS, and a program that does not use torch.distributed itself: "
                "set workers to 1, or start the run with torchrun"
            )
        return config.workers
    assert config.workers == AUTO
    if not can_meet or device.type != "cpu":
        return 1
    cores = max(usable_cores() // config.threads, 1)
    if before is not None:
        return min(before, cores)
    if config.steps < _LEAST_STEPS:
        return 1
    return max(min(cores, config.learning.minibatch // _LEAST_MINIBATCH, config.learning.games // _LEAST_GAMES), 1)


def meet_locally(file: str, rank: int, count: int) -> None:
    """Gloo would listen at the address of this machine's name, which other machines may reach."""
    with mock.patch.dict(os.environ, GLOO_SOCKET_IFNAME=_loopback()), talking():
        store = distributed.FileStore(file, count)
        distributed.init_process_group("gloo", store=store, rank=rank, world_size=count, timeout=_PATIENCE)


@contextlib.contextmanager
def local_workers(count: int, threads: int) -> Iterator[Callable[[], None]]:
    """Start the other workers, and give the function that waits for them and meets them.

    They run a module of ours and never import the caller's script, which therefore needs no `__main__` guard. In a
    session of their own they get no Ctrl-C: the lead tells them when to stop.
    """
    if count == 1:
        yield lambda: None
        return
    limits = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), str(threads))
    environment = os.environ | limits | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    with tempfile.TemporaryDirectory(prefix="silvergold-") as folder, contextlib.ExitStack() as stack:
        file, others = str(Path(folder) / "rendezvous"), []
        for rank in range(1, count):
            command = [sys.executable, "-P", "-m", "silvergold_training.worker", file, str(rank), str(count)]
            process = subprocess.Popen(command, stdin=subprocess.PIPE, env=environment, start_new_session=True)
            others.append(stack.enter_context(process))
            stack.callback(process.kill)

        def meet() -> None:
            for rank, process in enumerate(others, 1):
                while not Path(f"{file}.{rank}").exists():
                    if process.poll() is not None:
                        raise WorkerLost(f"worker {rank} ended with status {process.returncode} as it started")
                    time.sleep(0.02)
            meet_locally(file, 0, count)
            stack.callback(distributed.destroy_process_group)

        yield meet


def is_under_torchrun() -> bool:
    return distributed.is_available() and distributed.is_torchelastic_launched() and int(os.environ["WORLD_SIZE"]) > 1


@contextlib.contextmanager
def torchrun_workers() -> Iterator[Workers]:
    with contextlib.ExitStack() as stack:
        if not distributed.is_initialized():
            with talking():
                distributed.init_process_group("gloo", timeout=_PATIENCE)
            stack.callback(distributed.destroy_process_group)
        yield Workers(distributed.get_rank(), distributed.get_world_size(), int(os.environ["LOCAL_RANK"]))


def fastest_gradient_group(workers: Workers, device: torch.device) -> distributed.ProcessGroup | None:
    """NCCL, if `torchrun` has given every worker a GPU of its own."""
    if not is_under_torchrun():
        return None
    has_own = device.type == "cuda" and int(os.environ["LOCAL_WORLD_SIZE"]) <= torch.cuda.device_count()
    if not all(workers.exchange(has_own and distributed.is_nccl_available())):
        return None
    with talking():
        return distributed.new_group(backend="nccl", timeout=_PATIENCE)
