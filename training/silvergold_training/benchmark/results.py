"""The results of a benchmark, and what they add up to."""

import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from silvergold_agents.arena import Estimate
from silvergold_env.io import fields
from silvergold_training.benchmark.config import BenchmarkConfig
from silvergold_training.benchmark.job import FAILED, FINISHED, SKIPPED, STATUSES
from silvergold_training.benchmark.metrics import Metrics, check_stored_metrics
from silvergold_training.benchmark.statistics import estimate, improvement, interquartile_mean_interval, trimmed_mean

FIGURES = ("steps", "seconds", "result", "margin", "share")
_MOST_PAIRS = 28  # of eight algorithms; with more, the first is compared with each of the others


@dataclasses.dataclass(frozen=True)
class Result:
    """One run. Unless its status is `finished`, it has a message and no figures.

    Attributes:
        status: `finished`, `skipped` or `failed`.
        result: The final model's, as in `Evaluation`. So are `regret` and `regret_by_move`.
        margin: Its mean score minus the best of the others'; alone, its score.
        share: Its share of wins.
        seconds: Of training, without start-up and evaluations.
        curve: Points with `steps`, `seconds` and `result`, on tuning deals.
        metrics: For each name given to `Trial.log`, points with `steps` and `value`.
        simulated_steps: The learner's moves in a planner's simulations.
        model: The final model's name as an agent, if the algorithm kept one.
        features: Whether that model reads our hand-made features.
        test_sets: The result on each of the task's further test sets.
    """

    algorithm: str
    task: str
    seed: int
    status: str
    result: float | None = None
    margin: float | None = None
    share: float | None = None
    steps: int | None = None
    seconds: float | None = None
    message: str = ""
    traceback: str = ""
    curve: Sequence[Mapping[str, float]] = ()
    versions: Mapping[str, str] = dataclasses.field(default_factory=dict)
    machine: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    metrics: Metrics = dataclasses.field(default_factory=dict)
    regret: float | None = None
    regret_by_move: Sequence[float] = ()
    simulated_steps: int = 0
    model: str | None = None
    features: bool = False
    test_sets: Mapping[str, float] = dataclasses.field(default_factory=dict)

    def gap(self, test_set: str) -> float:
        """The result on a further test set minus that on the main test. For `training`, the generalisation gap."""
        return self.test_sets[test_set] - (self.result or 0)

    @classmethod
    def of(cls, algorithm: str, task: str, seed: int, outcome: Any) -> "Result":
        """From what a job gave, which may have been stored."""
        names = [field.name for field in dataclasses.fields(cls)][3:]
        given = fields.keyed(outcome, "the outcome", names, ["status"])
        if fields.choice(given["status"], "status", STATUSES) == FINISHED:
            for name in FIGURES:
                fields.real_number(given.get(name), name)
            for point in fields.sequence(given.get("curve"), "curve", 1):
                for name, value in fields.keyed(point, "a curve's point", FIGURES[:3], FIGURES[:3]).items():
                    fields.real_number(value, name)
            if "regret" in given or "regret_by_move" in given:
                for value in [given.get("regret"), *fields.sequence(given.get("regret_by_move"), "regret_by_move", 1)]:
                    fields.real_number(value, "regret")
        for name, value in fields.mapping(given.get("test_sets", {}), "test_sets").items():
            fields.real_number(value, name)
        fields.whole_number(given.get("simulated_steps", 0), "simulated_steps")
        fields.label(given.get("model") or "none", "model", 4096)
        check_stored_metrics(given.get("metrics", {}))
        return cls(algorithm, task, seed, **given)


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
        return {label: interquartile_mean_interval(runs) for label, runs in self.pooled().items()}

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
