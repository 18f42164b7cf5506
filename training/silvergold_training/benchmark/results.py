"""The results of a benchmark, and what they add up to."""

import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pydantic

from silvergold_agents.arena import Estimate
from silvergold_agents.arena.intervals import UNLIMITED, Limits
from silvergold_env.io import fields
from silvergold_training.benchmark.config import BenchmarkConfig
from silvergold_training.benchmark.job import FAILED, FINISHED, SKIPPED
from silvergold_training.benchmark.metrics import CurvePoint, MetricPoint
from silvergold_training.benchmark.statistics import estimate, improvement, interquartile_mean_interval, trimmed_mean
from silvergold_training.config.base import first_mistake

_FIGURES = ("steps", "seconds", "result", "margin", "share", "curve")
_MOST_PAIRS = 28  # of eight algorithms; with more, the first is compared with each of the others


@pydantic.with_config(pydantic.ConfigDict(extra="forbid", allow_inf_nan=False))
@dataclasses.dataclass(frozen=True)
class Result:
    """One run. Unless its status is `finished`, it has a message and no figures.

    Attributes:
        status: `finished`, `skipped` or `failed`.
        result: The final model's, as in `Evaluation`. So are `margin`, `share`, `regret` and `regret_by_move`.
        seconds: Of training, without start-up and evaluations.
        curve: Points with `steps`, `seconds` and `result`, on tuning deals.
        metrics: For each name given to `Trial.log`, points with `steps` and `value`.
        simulated_steps: The learner's moves in a planner's simulations.
        model: The final model's name as an agent, if the algorithm kept one.
        features: Whether that model reads our hand-made features.
        test_sets: The result on each of the task's further test sets.
        limits: The lowest and highest possible value of `result`, `regret`, `curve` and each `test set NAME`.
    """

    algorithm: str
    task: str
    seed: int
    status: Literal["finished", "skipped", "failed"]
    result: float | None = None
    margin: float | None = None
    share: float | None = None
    steps: int | None = None
    seconds: float | None = None
    message: str = ""
    traceback: str = ""
    curve: Sequence[CurvePoint] = ()
    versions: Mapping[str, str] = dataclasses.field(default_factory=dict)
    machine: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    metrics: Mapping[str, Sequence[MetricPoint]] = dataclasses.field(default_factory=dict)
    regret: float | None = None
    regret_by_move: Sequence[float] = ()
    simulated_steps: int = 0
    model: str | None = None
    features: bool = False
    test_sets: Mapping[str, float] = dataclasses.field(default_factory=dict)
    limits: Mapping[str, Limits] = dataclasses.field(default_factory=dict)

    def gap(self, test_set: str) -> float:
        """The result on a further test set minus that on the main test. For `training`, the generalisation gap."""
        return self.test_sets[test_set] - (self.result or 0)

    @classmethod
    def of(cls, algorithm: str, task: str, seed: int, outcome: Any) -> "Result":
        """From what a job gave, which may have been stored."""
        given = {**fields.mapping(outcome, "the outcome"), "algorithm": algorithm, "task": task, "seed": seed}
        try:
            run = _RESULT.validate_python(given)
        except pydantic.ValidationError as error:
            raise first_mistake(error) from None
        if run.status == FINISHED and (missing := [name for name in _FIGURES if getattr(run, name) in (None, (), [])]):
            raise ValueError(f"{missing[0]} is missing from a finished run")
        return run


_RESULT = pydantic.TypeAdapter(Result)


def limits_of(runs: Sequence[Result], figure: str) -> Limits:
    """The range of a figure in any of these runs. Those of the first release do not say."""
    lows, highs = zip(*(run.limits.get(figure, UNLIMITED) for run in runs), strict=True)
    return min(lows), max(highs)


@dataclasses.dataclass(frozen=True)
class Results:
    """Every run of a config, in the order of its algorithms, tasks and seeds, and then any published baselines.

    Attributes:
        config: With a row for each combination of a sweep.
        sweeps: For each row that had lists of values, the labels of the rows that it became.
        agents: With published baselines, the results of the shipped agents on each task.
    """

    config: BenchmarkConfig
    runs: Sequence[Result]
    folder: Path
    sweeps: Mapping[str, Sequence[str]] = dataclasses.field(default_factory=dict)
    agents: Mapping[str, Mapping[str, float]] = dataclasses.field(default_factory=dict)

    @property
    def labels(self) -> list[str]:
        own = [entry.label for entry in self.config.algorithms]
        return list(dict.fromkeys([*own, *(run.algorithm for run in self.runs)]))

    def heading(self, label: str) -> str:
        """A label as tables and figures show it, so that the two tracks are never confused."""
        reads_features = any(run.features for run in self.runs if run.algorithm == label)
        return f"{label} (hand-made features)" if reads_features else label

    @property
    def failed(self) -> list[Result]:
        return [run for run in self.runs if run.status == FAILED]

    @property
    def metric_names(self) -> list[str]:
        """The names that any run gave to `Trial.log`."""
        return list(dict.fromkeys(name for run in self.runs for name in run.metrics))

    def cell(self, label: str, task: str, status: str = FINISHED) -> list[Result]:
        """One algorithm's runs on one task."""
        return [run for run in self.runs if (run.algorithm, run.task, run.status) == (label, task, status)]

    @property
    def common_tasks(self) -> list[str]:
        """The tasks that no algorithm skipped. Only these are pooled, or skipping a hard task would pay."""
        skipped = {run.task for run in self.runs if run.status == SKIPPED}
        return [task.name for task in self.config.tasks if task.name not in skipped]

    def pooled(self) -> dict[str, np.ndarray]:
        """Results (seeds, common tasks) of each algorithm that finished all those runs."""
        cells = {label: [self.cell(label, task) for task in self.common_tasks] for label in self.labels}
        seeds = {label: {run.seed for run in self.runs if run.algorithm == label} for label in self.labels}
        seeds |= {entry.label: set(self.config.seeds) for entry in self.config.algorithms}
        return {
            label: np.array([[run.result for run in runs] for runs in row], float).T
            for label, row in cells.items()
            if row and all(len(runs) == len(seeds[label]) for runs in row)
        }

    def interquartile_means(self) -> dict[str, Estimate]:
        """Each algorithm's headline figure: the mean of the middle half of its runs, with a 95% interval."""
        means, tasks = {}, self.common_tasks
        for label, results in self.pooled().items():
            limits = limits_of([run for task in tasks for run in self.cell(label, task)], "result")
            means[label] = interquartile_mean_interval(results).within(*limits)
        return means

    def rliable_interquartile_means(self) -> dict[str, Estimate]:
        """The same as rliable computes it, for comparing with papers. With few seeds its interval is too narrow."""
        return {label: estimate(trimmed_mean, runs) for label, runs in self.pooled().items()}

    def best_of_sweeps(self) -> dict[str, str]:
        """For each sweep, the label with the highest interquartile mean among those that finished every run."""
        means = {label: mean.value for label, mean in self.interquartile_means().items()}
        finished = {name: [label for label in labels if label in means] for name, labels in self.sweeps.items()}
        return {name: max(labels, key=means.__getitem__) for name, labels in finished.items() if labels}

    def improvements(self) -> dict[tuple[str, str], Estimate]:
        """For pairs of algorithms, the probability that a run of the first beats a run of the second."""
        pooled = self.pooled()
        pairs = list(itertools.combinations(pooled, 2))
        pairs = pairs if len(pairs) <= _MOST_PAIRS else pairs[: len(pooled) - 1]
        return {(one, other): estimate(improvement, pooled[one], pooled[other]) for one, other in pairs}
