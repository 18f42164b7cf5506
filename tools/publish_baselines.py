"""Ship a benchmark's runs as the published baselines of its tasks, with the results of the shipped agents.

    silvergold benchmark baselines
    python tools/publish_baselines.py runs/benchmark-baselines

Published runs never change. Those of another algorithm or seed are added to them.
"""

import functools
from pathlib import Path
from typing import Any

import typer

from silvergold_env.io import files
from silvergold_training.benchmark import TASKS, Task, evaluate
from silvergold_training.benchmark.published import FOLDER, FORMAT

AGENTS = ("heuristic-v0", "ppo-v0", "master-v0")
MASTERS_GAMES = 100  # it takes seconds for each
LEFT_OUT = ("algorithm", "task", "seed", "model", "message", "traceback")


@functools.cache
def _result(agent: str, test: Task) -> float:
    return evaluate(agent, test).result.value


def result_of(agent: str, task: Task) -> float:
    """Many tasks have the same test, and it is played once."""
    deals = MASTERS_GAMES // task.players if agent == "master-v0" else task.deals
    test = Task("test", task.players, task.test_rules, task.test_opponent, deals=deals, exact=task.exact)
    return _result(agent, test)


def publish(folder: Path) -> None:
    record = files.read_json(folder / "record.json")
    if (record["config"]["scale"], record["config"]["purpose"]) != (1, "report"):
        raise typer.BadParameter("baselines have the full budget, and are measured on report deals")
    for task in (TASKS[name] for name in record["config"]["tasks"]):
        path = FOLDER / f"{task.name}.json"
        stored: Any = (
            files.read_json(path)
            if path.exists()
            else {"format": FORMAT, "steps": task.steps, "agents": {}, "runs": []}
        )
        known = {(run["algorithm"], run["seed"]) for run in stored["runs"]}
        for run in record["runs"]:
            label, seed = run["algorithm"], run["seed"]
            if (run["task"], run["status"]) == (task.name, "finished") and (label, seed) not in known:
                outcome = {key: value for key, value in run.items() if key not in LEFT_OUT and value not in (None, [])}
                used = record["algorithms"][label]
                stored["runs"].append(
                    {
                        "algorithm": label,
                        "seed": seed,
                        "settings": used["defaults"] | used["settings"],
                        "outcome": outcome,
                    }
                )
        labels = [run["algorithm"] for run in stored["runs"]]
        stored["runs"].sort(key=lambda run: (labels.index(run["algorithm"]), run["seed"]))
        for agent in AGENTS:
            if agent not in stored["agents"]:
                stored["agents"][agent] = result_of(agent, task)
        files.write_json(path, stored)


def main(folders: list[Path]) -> None:
    for folder in folders:
        publish(folder)


if __name__ == "__main__":
    typer.run(main)
