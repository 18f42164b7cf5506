"""How fast each learner learns, by its share against `heuristic-v0`, or alone by its regret on `exact-small-v0`.

It needs the `dev` extra and an idle machine.
Each run is a new process, whose clock starts before Python does. It leaves snapshots of its model, which are measured
once it has ended: all on tuning deals, and the last on report deals. Finished runs are kept in `--out`.
Memory is the largest resident size of a run's processes together, so shared libraries count in each.
"""

import contextlib
import multiprocessing
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, wait
from pathlib import Path
from typing import Annotated, Any

import psutil
import typer

from silvergold_env.io import files

SNAPSHOT_SECONDS = (10, 12, 14, 16, 18, 20, 25, 30, 45, 60, 90, 120, 180, 240)
STOCK_SECONDS = 298
EVEN = 0.5
STOCK = {"island-policy": "MaskablePPO, IslandPolicy", "mlp-policy": "MaskablePPO, MlpPolicy"}
LEARNERS = ("td", "default", "planes", *STOCK)
SOLO = ("td-solo", "alphazero-solo")

Point = dict[str, Any]  # seconds, steps, and the snapshot's name as an agent or its share


class Snapshots:
    def __init__(self, folder: Path, limit: float) -> None:
        self.folder, self._limit, self._started = folder, limit, time.time()
        self.points: list[Point] = []

    def seconds(self) -> float:
        return time.time() - self._started

    def offer(self, steps: int, save: Callable[[Path], str], is_last: bool = False) -> bool:
        """Take a snapshot if one is due, and say whether there is time left. `save` gives its name as an agent."""
        seconds, before = self.seconds(), self.points[-1]["seconds"] if self.points else 0
        if is_last or any(before < due <= seconds for due in SNAPSHOT_SECONDS):
            self.points.append({"seconds": seconds, "steps": steps, "agent": save(self.folder / str(len(self.points)))})
        return seconds < self._limit


def _ours(config: str, snapshots: Snapshots, seed: int, workers: str) -> None:
    """A whole run of `silvergold train`, with its own evaluations and checkpoints."""
    from silvergold_training import Config, Progress, save_model, train

    steps = 0

    def watch(progress: Progress) -> bool:
        nonlocal steps
        steps = progress.steps
        return snapshots.offer(steps, lambda path: save_model(progress.network, path) or str(path))  # type: ignore[func-returns-value]

    settings = Config.load(config).changed({"seed": seed, "workers": workers})
    run = train(settings, snapshots.folder / "run", quiet=True, callback=watch)
    snapshots.offer(steps, lambda _: str(run), is_last=True)


def _stock(has_our_policy: bool, snapshots: Snapshots, seed: int) -> None:
    """Stock `MaskablePPO` on one thread, for five minutes, against the opponent that measures it."""
    import torch
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.logger import Logger
    from stable_baselines3.common.vec_env import VecNormalize

    from silvergold_env.sb3 import SilverGoldVecEnv
    from silvergold_training import IslandPolicy

    torch.set_num_threads(1)
    games = SilverGoldVecEnv(64, opponent="heuristic", reward="score")
    envs = VecNormalize(games, norm_obs=False, gamma=1.0)
    settings: dict[str, Any] = {"n_steps": 32, "batch_size": 256, "gamma": 1.0, "gae_lambda": 0.7, "ent_coef": 0.03}
    policy, rate = (IslandPolicy, 2e-3) if has_our_policy else ("MlpPolicy", 3e-4)
    model = MaskablePPO(policy, envs, learning_rate=rate, n_epochs=1, seed=seed, device="cpu", **settings)
    model.set_logger(Logger(None, []))  # else each call of `learn` makes a temporary folder

    def save(path: Path) -> str:
        model.save(path)
        return f"sb3:{path}"

    while snapshots.offer(model.learn(1, reset_num_timesteps=False).num_timesteps, save):  # one rollout at a time
        if snapshots.seconds() >= STOCK_SECONDS:
            break
    snapshots.offer(model.num_timesteps, save, is_last=True)


def _learn(learner: str, snapshots: Snapshots, seed: int, workers: str) -> list[Point]:
    if learner in STOCK:
        _stock(learner == "island-policy", snapshots, seed)
    else:
        _ours(learner, snapshots, seed, workers)
    return snapshots.points


def _resident_bytes() -> int:
    """Of this process's descendants."""
    with contextlib.suppress(psutil.NoSuchProcess):
        return sum(each.memory_info().rss for each in psutil.Process().children(recursive=True))
    return 0


def _result(agent: str, games: int, purpose: str, is_solo: bool) -> dict[str, float]:
    import torch

    from silvergold_agents.arena import play_match
    from silvergold_training.benchmark import evaluate

    torch.set_num_threads(1)  # there is a process for each core
    if is_solo:
        return {"regret": evaluate(agent, "exact-small-v0", purpose=purpose).regret.value}  # type: ignore[union-attr]
    found = play_match([agent, "heuristic-v0"], games, purpose=purpose).agents[0]
    return {"share": found.share, "low": found.low, "high": found.high}


def measure(learner: str, seed: int, limit: float, games: int, workers: str) -> dict[str, Any]:
    spawn = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder:
        with ProcessPoolExecutor(1, spawn) as pool:
            learning, memory = pool.submit(_learn, learner, Snapshots(Path(folder), limit), seed, workers), 0
            while wait([learning], timeout=0.5).not_done:
                memory = max(memory, _resident_bytes())
            points = learning.result()[-1:] if learner in SOLO else learning.result()  # a regret takes long to find
        with ProcessPoolExecutor(mp_context=spawn) as pool:
            report = pool.submit(_result, points[-1]["agent"], 2 * games, "report", learner in SOLO)
            tuning = [pool.submit(_result, point.pop("agent"), games, "tuning", learner in SOLO) for point in points]
        curve = [at | share.result() for at, share in zip(points, tuning, strict=True)]
        return {"curve": curve, "memory": memory, **report.result()}


def _median(figures: list[float], form: str) -> str:
    return f"{statistics.median(figures):{form}} ({min(figures):{form}} to {max(figures):{form}})"


def _row(label: str, runs: list[dict[str, Any]]) -> str:
    firsts = [next((at["seconds"] for at in run["curve"] if at.get("low", 0) >= EVEN), float("inf")) for run in runs]
    reached = _median(firsts, ".0f").replace("inf", "never") if min(firsts) < float("inf") else "never"
    seconds, steps = (statistics.median(run["curve"][-1][key] for run in runs) for key in ("seconds", "steps"))
    is_solo = "regret" in runs[0]
    reached, share = "" if is_solo else reached, _median([run["regret" if is_solo else "share"] for run in runs], ".3f")
    memory = max(run["memory"] for run in runs) / 1e9
    return (
        f"| {label} | {reached} | {seconds:.0f} | {steps:,.0f} | {steps / seconds:,.0f} | {memory:.1f} GB | {share} |"
    )


def main(
    learners: Annotated[list[str] | None, typer.Argument(help="Shipped configs, island-policy or mlp-policy.")] = None,
    seeds: int = 3,
    limit: float = float("inf"),
    games: int = 2000,
    workers: str = "auto",
    out: Path = Path("runs/learning"),
    plot: Path | None = None,
) -> None:
    """Prints medians and ranges over the seeds, of which the MLP gets one. A run is stopped after `limit` seconds."""
    out.mkdir(parents=True, exist_ok=True)
    results: dict[str, list[dict[str, Any]]] = {}
    print(f"| learner | seconds to {EVEN} | seconds in all | steps | steps a second | memory | share or regret |")
    print("|---" * 7 + "|")
    for learner in learners or LEARNERS:
        paths = [
            out / f"{learner}-{workers}-{limit}-{games}-{seed}.json"
            for seed in range(1 if learner == "mlp-policy" else seeds)
        ]
        if missing := [seed for seed, path in enumerate(paths) if not path.exists()]:
            measure(learner, 0, 0, 2, workers)  # compiles
        for seed in missing:
            files.write_json(paths[seed], measure(learner, seed, limit, games, workers))
        results[label := STOCK.get(learner, f"silvergold train {learner}")] = [files.read_json(path) for path in paths]
        print(_row(label, results[label]), flush=True)
    if plot:
        from learning_plot import draw

        draw({label: [run["curve"] for run in runs] for label, runs in results.items()}, plot)


if __name__ == "__main__":
    typer.run(main)
