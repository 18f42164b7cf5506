"""Ship a benchmark's runs as the published baselines of its tasks, with the results of the shipped agents.

    silvergold benchmark baselines
    python tools/publish_baselines.py runs/benchmark-baselines

Published runs never change. Those of another algorithm or seed are added to them.
"""

from pathlib import Path

import typer

from silvergold_env.io import files
from silvergold_training.benchmark import TASKS, evaluate
from silvergold_training.benchmark.published import FOLDER, FORMAT

AGENTS = ("heuristic-v0", "ppo-v0", "master-v0")
LEFT_OUT = ("algorithm", "task", "seed", "model", "message", "traceback")


def main(folder: Path) -> None:
    record = files.read_json(folder / "record.json")
    if (record["config"]["scale"], record["config"]["purpose"]) != (1, "report"):
        raise typer.BadParameter("baselines have the full budget, and are measured on report deals")
    for task in (TASKS[name] for name in record["config"]["tasks"]):
        path = FOLDER / f"{task.name}.json"
        stored = (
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
        for agent in AGENTS:
            if agent not in stored["agents"]:
                stored["agents"][agent] = evaluate(agent, task).result.value
        files.write_json(path, stored)


if __name__ == "__main__":
    typer.run(main)
