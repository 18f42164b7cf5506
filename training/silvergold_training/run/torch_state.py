"""Borrowing torch's process-wide settings for a run."""

import contextlib
from collections.abc import Iterator

import torch


@contextlib.contextmanager
def own_torch_state(threads: int) -> Iterator[None]:
    """The caller gets torch's generator and thread count back as they were."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # Adam's moments for rare patterns decay into denormals, which are very slow
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        torch.set_num_threads(before)
        torch.set_flush_denormal(False)
