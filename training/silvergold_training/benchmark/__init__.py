"""A benchmark of learning algorithms: fixed tasks, several seeds, and a report with intervals."""

# ruff: noqa: E402
from silvergold_env.io import extras

extras.require("train", "the benchmark", only="pydantic")

from silvergold_training.benchmark.config import BenchmarkConfig
from silvergold_training.benchmark.measure import Evaluation, evaluate
from silvergold_training.benchmark.results import Result, Results
from silvergold_training.benchmark.runner import run_benchmark
from silvergold_training.benchmark.tasks import TASKS, Task
from silvergold_training.benchmark.trial import Trial, Unsupported

__all__ = [
    "TASKS",
    "BenchmarkConfig",
    "Evaluation",
    "Result",
    "Results",
    "Task",
    "Trial",
    "Unsupported",
    "evaluate",
    "run_benchmark",
]
