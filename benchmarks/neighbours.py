"""As many processes as cores, each stepping a batch: the default threads beside `threads=1`."""

import multiprocessing
import statistics
import time
from typing import Any

import typer

import silvergold_env as sg
from silvergold_env.engine.jit.cores import usable_cores
from timing import GAMES


def _step(threads: int | None, steps: int, everyone: Any, results: Any) -> None:
    batch = sg.GameBatch(GAMES, threads=threads)
    batch.step(batch.masks.argmax(axis=1))
    everyone.wait()
    started = time.perf_counter(), time.process_time()
    for _ in range(steps):
        batch.step(batch.masks.argmax(axis=1))
    results.put((time.perf_counter() - started[0], time.process_time() - started[1]))


def _measure(threads: int | None, steps: int) -> list[float]:
    """A process's mean seconds on the clock, and on the processor."""
    context, count = multiprocessing.get_context("spawn"), usable_cores()
    everyone, results = context.Barrier(count), context.Queue()
    processes = [context.Process(target=_step, args=(threads, steps, everyone, results)) for _ in range(count)]
    for process in processes:
        process.start()
    times = [results.get() for _ in processes]
    for process in processes:
        process.join()
    return [statistics.mean(column) for column in zip(*times, strict=True)]


def main(steps: int = 8000, repeats: int = 3) -> None:
    """Each figure is the median of `repeats` runs, in which the two settings take turns."""
    settings = {"`threads=1`": 1, "the default": None}
    rounds = [[_measure(threads, steps) for threads in settings.values()] for _ in range(repeats)]
    print("| threads | on the clock | processor time |\n|---|---|---|")
    for name, runs in zip(settings, zip(*rounds, strict=True), strict=True):
        clock, processor = map(statistics.median, zip(*runs, strict=True))
        print(f"| {name} | {clock:.2f} s | {processor:.2f} s |")


if __name__ == "__main__":
    typer.run(main)
