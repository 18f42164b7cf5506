"""The published baselines: a file for each task, with every run's results and curve."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from silvergold_env.io import fields, files
from silvergold_training.benchmark.config import BenchmarkConfig
from silvergold_training.benchmark.results import Result
from silvergold_training.benchmark.tasks import TASKS, Task

FORMAT = 1
FOLDER = Path(__file__).with_name("baselines")


@dataclasses.dataclass(frozen=True)
class Published:
    """Runs under the labels that a report gives them, and for each task the results of the shipped agents."""

    runs: list[Result] = dataclasses.field(default_factory=list)
    agents: dict[str, Mapping[str, float]] = dataclasses.field(default_factory=dict)


def _read(task: Task, config: BenchmarkConfig) -> Any:
    names = sorted(path.stem for path in FOLDER.glob("*.json"))
    if task.name not in names:
        raise ValueError(f"there are none for {task.name}, only for {', '.join(names)}")
    if task != TASKS[task.name]:
        raise ValueError(f"this {task.name} differs from the released task")
    stored = files.read_json(FOLDER / f"{task.name}.json")
    fields.format_number(stored["format"], FORMAT)
    if config.budget(task) != stored["steps"]:
        raise ValueError(f"they had {stored['steps']:,} steps, and scale gives {config.budget(task):,}: set it to 1")
    return stored


def published_for(config: BenchmarkConfig) -> Published:
    """Those that the config asks for. With another task, budget or set of deals they would not compare."""
    published = Published()
    if config.baselines is None:
        return published
    with fields.within("baselines: published"):
        if config.purpose != "report":
            raise ValueError("they were measured on report deals, and a sweep or `purpose: tuning` uses others")
        for task in config.tasks:
            stored = _read(task, config)
            published.agents[task.name] = stored["agents"]
            for run in stored["runs"]:
                published.runs.append(
                    Result.of(f"published {run['algorithm']}", task.name, run["seed"], run["outcome"])
                )
        if taken := {entry.label for entry in config.algorithms} & {run.algorithm for run in published.runs}:
            raise ValueError(f"one of them is named {min(taken)}, so give your row another name")
    return published
