"""How soon PPO reaches a share, beside stock MaskablePPO with an MLP. Needs the `train` extra and an idle machine.

Each run is a new process, and its clock starts before Python does. The clock stops while the model is measured. A share
is reached when the tuning deals show it with 95% confidence, and that model is then measured on the report deals.
"""

import contextlib
import functools
import multiprocessing
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

import typer

TARGETS = {"greedy": 0.9, "heuristic": 0.5}
DEALS = 1000  # each is played from both seats
_STOCK_GAMES, _STOCK_SECONDS_BETWEEN_LOOKS = 16, 60


class Point(NamedTuple):
    reached: bool
    seconds: float
    steps: int
    share: float  # on the report deals


class _Finished(Exception):
    pass


class _Watch:
    def __init__(self, started: float, targets: dict[str, float], limit: float) -> None:
        self._started, self._targets, self._limit = started, targets, limit
        self.points: dict[str, Point] = {}

    def seconds(self) -> float:
        return time.time() - self._started

    def is_late(self) -> bool:
        return self.seconds() >= self._limit

    def look(self, agent: Any, steps: int, last: bool = False) -> None:
        seconds = self.seconds()
        for opponent, target in self._targets.items():
            if opponent not in self.points:
                reached = _share(agent, opponent, "tuning").low >= target
                if reached or last or seconds >= self._limit:
                    self.points[opponent] = Point(reached, seconds, steps, _share(agent, opponent, "report").value)
        if len(self.points) == len(self._targets):
            raise _Finished
        self._started = time.time() - seconds


def _share(agent: Any, opponent: str, purpose: str) -> Any:
    from silvergold_agents import load
    from silvergold_agents.arena.games import play_deals
    from silvergold_agents.arena.intervals import share_interval
    from silvergold_env import evaluation_seeds
    from silvergold_env.game.shares import shares

    scores = play_deals([agent, load(opponent)], evaluation_seeds(DEALS, purpose=purpose))
    return share_interval(shares(scores)[..., 0])


def _ours(name: str, watch: _Watch, seed: int) -> None:
    """The learner of `silvergold train`, with a shipped config, measured after every rollout."""
    from silvergold_training.run.loop import Config, Learner, own_torch_state

    config = Config.load(name).changed({"seed": seed})
    with own_torch_state(config.threads):
        learner = Learner(config)
        agent = learner.agent(config.rules[0])
        learner.learn(lambda: watch.look(agent, learner.steps) if learner.steps else None)
        watch.look(agent, learner.steps, last=True)


def _stock(watch: _Watch, seed: int) -> None:
    """Every setting at sb3-contrib's default, against the opponent that measures it, and paid for each point."""
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.vec_env import VecNormalize

    from silvergold_env.sb3 import SilverGoldVecEnv
    from silvergold_training.benchmark.algorithms import StockAgent

    envs = VecNormalize(SilverGoldVecEnv(_STOCK_GAMES, opponent="greedy", reward="score"), norm_obs=False)
    model = MaskablePPO("MlpPolicy", envs, seed=seed, device="cpu")
    looked = 0.0
    while True:
        model.learn(1, reset_num_timesteps=False)  # one rollout
        if watch.seconds() // _STOCK_SECONDS_BETWEEN_LOOKS > looked // _STOCK_SECONDS_BETWEEN_LOOKS or watch.is_late():
            looked = watch.seconds()
            watch.look(StockAgent(model), model.num_timesteps)


def _run(learn: Callable[[_Watch, int], None], watch: _Watch, seed: int) -> dict[str, Point]:
    with contextlib.suppress(_Finished):
        learn(watch, seed)
    return watch.points


def timed(learn: Callable[[_Watch, int], None], seed: int, targets: dict[str, float], limit: float) -> dict[str, Point]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_run, learn, _Watch(time.time(), targets, limit), seed).result()


def _row(learner: str, opponent: str, points: list[Point]) -> str:
    seconds = sorted(point.seconds for point in points)
    took = f"{statistics.median(seconds):.1f} s ({seconds[0]:.1f} to {seconds[-1]:.1f})"
    if not all(point.reached for point in points):
        took = f"not within {seconds[-1]:.0f} s"
    steps, share = (statistics.median(getattr(point, key) for point in points) for key in ("steps", "share"))
    return f"| {learner} | {TARGETS[opponent]} against `{opponent}` | {took} | {steps:,.0f} | {share:.3f} |"


def main(seeds: int = 5, limit: float = 600, stock: bool = True) -> None:
    """Medians over `seeds` runs of ours, and one run of the stock learner. A run stops after `limit` seconds."""
    timed(functools.partial(_ours, "quick"), 0, {"greedy": 0, "heuristic": 0}, limit)  # compiles
    print("| learner | share | reached after | steps | share on the report deals |\n|---|---|---|---|---|")
    for config in ("quick", "default"):
        runs = [timed(functools.partial(_ours, config), seed, TARGETS, limit) for seed in range(seeds)]
        for opponent in TARGETS:
            print(_row(f"`silvergold train {config}`", opponent, [run[opponent] for run in runs]), flush=True)
    if stock:
        point = timed(_stock, 0, {"greedy": TARGETS["greedy"]}, limit)["greedy"]
        print(_row("stock MaskablePPO, `MlpPolicy`", "greedy", [point]))


if __name__ == "__main__":
    typer.run(main)
