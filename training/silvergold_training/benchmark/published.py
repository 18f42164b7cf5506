"""The published baselines: a file for each task, with every run's results and curve."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from silvergold_env.io import fields, files
from silvergold_training.benchmark.config import BenchmarkConfig
from silvergold_training.benchmark.results import Result
from silvergold_training.benchmark.tasks import TASKS, Task

FORMAT = 1
FOLDER = Path(__file__).with_name("baselines")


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


def published_for(config: BenchmarkConfig) -> tuple[list[Result], dict[str, Mapping[str, float]]]:
    """The runs that the config asks for, and for each task the results of the shipped agents.

    With another task, budget or set of deals they would not compare.
    """
    if config.baselines is None:
        return [], {}
    with fields.within("baselines: published"):
        if config.purpose != "report":
            raise ValueError("they were measured on report deals, and a sweep or `purpose: tuning` uses others")
        stored = {task.name: _read(task, config) for task in config.tasks}
        runs = [
            Result.of(f"published {run['algorithm']}", task, run["seed"], run["outcome"])
            for task in stored
            for run in stored[task]["runs"]
        ]
        if taken := {entry.label for entry in config.algorithms} & {run.algorithm for run in runs}:
            raise ValueError(f"one of them is named {min(taken)}, so give your row another name")
    return runs, {task: stored[task]["agents"] for task in stored}
