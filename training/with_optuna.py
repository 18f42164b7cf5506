"""Tune a benchmark's algorithm with Optuna, on tuning deals.

    pip install optuna
    python training/with_optuna.py

Finished runs are kept in `--out`, so after a stop the same command goes quickly through the trials that it has done.
"""

from pathlib import Path

import optuna
import typer

from silvergold_training.benchmark import run_benchmark

TUNING_SEEDS = [100]  # not those that a report will use


def main(task: str = "exact-small-v0", trials: int = 20, scale: float = 0.25, out: Path = Path("runs/optuna")) -> None:
    def mean_result(trial: optuna.Trial) -> float:
        row = {
            "algorithm": "planes-ppo",
            "learning_rate": trial.suggest_float("learning_rate", 3e-4, 3e-2, log=True),
            "entropy": trial.suggest_float("entropy", 1e-3, 0.1, log=True),
            "gae_lambda": trial.suggest_float("gae_lambda", 0.3, 1.0),
        }
        config = {"algorithms": [row], "tasks": task, "seeds": TUNING_SEEDS, "scale": scale, "purpose": "tuning"}
        results = run_benchmark(config, out)
        if results.failed:
            raise optuna.TrialPruned(results.failed[0].message)
        return float(results.pooled()["planes-ppo"].mean())

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(mean_result, trials)
    print(f"best result {study.best_value:.3f}, with {study.best_params}")


if __name__ == "__main__":
    typer.run(main)
