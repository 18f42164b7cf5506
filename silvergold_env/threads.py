"""Running a kernel over a range of games on several cores.

Kernels release the GIL, so plain threads serve. Numba's own threading layers do not: one kills a forked child, and
the other aborts when two Python threads enter it.
"""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(usable_cores(), thread_name_prefix="silvergold")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child has none of its parent's threads


def run_shared(kernel: Callable[..., bool], parts: int, threads: int, *arguments: Any) -> None:
    """Call `kernel(claims, first_part, *arguments)` on several threads, which claim parts as `engine.sharing` says.

    This thread starts at once and does not wait for a helper that wakes too late to get a part: waking a thread can
    take as long as the whole job. Each starts at the same part every time, where its cache is warm.
    """
    claims = np.zeros(parts + 1, np.int64)
    helpers = [_pool().submit(kernel, claims, parts * thread // threads, *arguments) for thread in range(1, threads)]
    if not kernel(claims, 0, *arguments):
        for helper in helpers:
            helper.result()
