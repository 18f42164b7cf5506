"""Running a kernel over a range of games on several cores.

Kernels release the GIL, so plain threads serve. Numba's own threading layers do not: one kills a forked child, and
the other aborts when two Python threads enter it.
"""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(usable_cores(), thread_name_prefix="silvergold")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child has none of its parent's threads


def run_in_parts(kernel: Callable[..., Any], length: int, parts: int, *arguments: Any) -> list[Any]:
    """Call `kernel(start, stop, *arguments)` on equal parts of a range, the first on this thread."""
    if parts <= 1:
        return [kernel(0, length, *arguments)]
    bounds = [length * part // parts for part in range(parts + 1)]
    others = [_pool().submit(kernel, bounds[part], bounds[part + 1], *arguments) for part in range(1, parts)]
    try:
        return [kernel(0, bounds[1], *arguments), *(other.result() for other in others)]
    except BaseException:
        wait(others)
        raise
