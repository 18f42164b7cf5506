"""From a config to a report. Finished runs are kept, each under a digest of all that decides it."""

import contextlib
import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from silvergold_agents.arena.workers import read_workers, run_jobs
from silvergold_env.io import extras, fields, files
from silvergold_training.benchmark.config import BenchmarkConfig, BenchmarkLike
from silvergold_training.benchmark.job import FAILED, Job
from silvergold_training.benchmark.resolution import Algorithm, reference_of
from silvergold_training.benchmark.results import Result, Results

RUN_FORMAT = 1

_log = logging.getLogger(__name__)


def _kept_outcome(path: Path) -> Any:
    """What an earlier call stored, or None if there is nothing whole."""
    if not path.exists():
        return None
    try:
        stored = fields.mapping(files.read_json(path), str(path))
    except ValueError as damage:
        _log.warning("%s. That run is being done again.", damage)
        return None
    with fields.within(path):
        fields.format_number(stored.get("format"), RUN_FORMAT)
        Result.of("", "", 0, stored.get("outcome"))
    return stored["outcome"]


def default_folder(config: BenchmarkLike) -> Path:
    name = Path(config).stem.strip().lower() if isinstance(config, str | os.PathLike) else "custom"
    return Path("runs") / f"benchmark-{name}"


def run_benchmark(
    config: BenchmarkLike = "smoke",
    out: files.PathLike | None = None,
    *,
    workers: int = 1,
    scheduler: str | None = None,
    progress: Callable[[int, int, Result | None], None] | None = None,
) -> Results:
    """Do the runs that `out` does not hold yet, and write the report there.

    `out` is by default `runs/benchmark-CONFIG`, as for the command.
    One worker is this process, and `scheduler` is a Dask cluster's address. `progress` is called at the start and
    after each run, with the runs that are done, their total, and that run. The next call tries failed runs again.
    """
    extras.require("train", "the benchmark")
    folder = default_folder(config) if out is None else files.expanded(out)
    config, workers = BenchmarkConfig.load(config), read_workers(workers, scheduler)
    algorithms = {}
    for label, name, settings in config.algorithms:
        with fields.within(f"algorithms: {label}"):
            algorithms[label] = Algorithm.resolve(reference_of(name), settings)
    # Seed by seed, so that a benchmark that is stopped early has something of everything.
    jobs = {
        (label, task.name, seed): Job(algorithm, task, config.budget(task), seed, config.purpose)
        for seed in config.seeds
        for task in config.tasks
        for label, algorithm in algorithms.items()
    }
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file, and a benchmark needs a folder")
    (folder / "runs").mkdir(parents=True, exist_ok=True)
    paths = {run: folder / "runs" / f"{job.key}.json" for run, job in jobs.items()}
    done = {run: Result.of(*run, kept) for run, path in paths.items() if (kept := _kept_outcome(path))}
    waiting = [run for run in jobs if run not in done]

    if progress is not None:
        progress(len(done), len(jobs), None)
    if waiting:
        outcomes = run_jobs(Job.run, [jobs[run] for run in waiting], workers, scheduler, Job.killed_its_worker)
        with contextlib.closing(outcomes):
            for index, outcome in outcomes:
                run = waiting[index]
                done[run] = Result.of(*run, outcome)
                if done[run].status != FAILED and jobs[run].algorithm.code:
                    files.write_json(paths[run], {"format": RUN_FORMAT, "job": jobs[run].to_dict(), "outcome": outcome})
                if progress is not None:
                    progress(len(done), len(jobs), done[run])

    from silvergold_training.benchmark.report import write_report

    runs = [done[label, task.name, seed] for label in algorithms for task in config.tasks for seed in config.seeds]
    results = Results(config, runs, folder)
    write_report(results, {label: vars(algorithm) for label, algorithm in algorithms.items()})
    return results
