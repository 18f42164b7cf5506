"""How many cores this process may use, and how many it really gets."""

import contextlib
import functools
import math
import os
from pathlib import Path


def usable_cores() -> int:
    """The cores in this process's affinity mask, or as many whole ones as its container's quota pays for."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(int(min(cores, cpu_quota())), 1)


@functools.cache
def cpu_quota(root: Path = Path("/")) -> float:
    """The tightest limit, in cores, of this process's Linux control groups and of those above them."""
    try:
        lines = (root / "proc/self/cgroup").read_text(errors="replace").splitlines()
    except OSError:
        return math.inf
    quotas = [math.inf]
    for _, controllers, group in (line.split(":", 2) for line in lines):
        if controllers and "cpu" not in controllers.split(","):
            continue
        names = ("cpu/{}/cpu.cfs_quota_us", "cpu/{}/cpu.cfs_period_us") if controllers else ("./{}/cpu.max",)
        for folder in (Path(group), *Path(group).parents):
            with contextlib.suppress(OSError, ValueError):  # no such file, or "max"
                words = " ".join((root / "sys/fs/cgroup" / name.format(folder)).read_text() for name in names)
                quota, period = map(int, words.split())
                quotas.append(quota / period if quota > 0 else math.inf)
    return min(quotas)


class Backoff:
    """How many threads may spin. Spinning threads should each use a whole core: if they get less, others want it.

    Their number is then halved. It is doubled again after a rest, which grows while the machine stays busy.
    """

    WINDOW, SHORTEST_REST, LONGEST_REST = 0.05, 0.25, 4.0  # seconds
    FAIR_SHARE = 0.85  # of a core

    def __init__(self, most: int) -> None:
        self._most = self._threads = most
        self._rest, self._retry_at = self.SHORTEST_REST, math.inf
        self._seconds = self._processor_seconds = 0.0

    def threads(self, now: float) -> int:
        if now >= self._retry_at and self._threads < self._most:
            self._change(min(2 * self._threads, self._most), now)
        return self._threads

    def record(self, now: float, seconds: float, processor_seconds: float) -> None:
        """Count a stretch of time in which all the threads were working or spinning."""
        self._seconds += seconds
        self._processor_seconds += processor_seconds
        if self._seconds < self.WINDOW:
            return
        if self._processor_seconds < self.FAIR_SHARE * self._threads * self._seconds:
            self._change(max(self._threads // 2, 1), now)
            self._rest = min(4 * self._rest, self.LONGEST_REST)
        elif self._threads == self._most:
            self._rest = self.SHORTEST_REST
        self._seconds = self._processor_seconds = 0.0

    def _change(self, threads: int, now: float) -> None:
        self._threads, self._retry_at = threads, now + self._rest
        self._seconds = self._processor_seconds = 0.0
