"""Moves a second in masked random play, with the observation and the mask written at every move.

    python benchmarks/speed.py

Choosing the actions is left out of the time. Each figure is the median of interleaved repeats.
Run it on an idle machine.
"""

import functools
import statistics
import time
from collections.abc import Callable

import numpy as np
import typer

import silvergold_agents
import silvergold_env as sg
from silvergold_env.threads import usable_cores


def recorded_games(moves: int) -> list[list[int]]:
    """The actions of random games, of which the i-th has seed i."""
    rng, games = np.random.default_rng(0), list[list[int]]()
    while sum(map(len, games)) < moves:
        game, actions = sg.Game(seed=len(games)), []
        while not game.is_over:
            actions.append(int(rng.choice(game.legal_actions())))
            game.play(actions[-1])
        games.append(actions)
    return games


def aec_rate(games: list[list[int]]) -> float:
    env, started = sg.env(), time.perf_counter()
    for seed, actions in enumerate(games):
        env.reset(seed=seed)
        remaining = iter(actions)
        for _ in env.agent_iter():
            env.last()
            env.step(next(remaining, None))
    return sum(map(len, games)) / (time.perf_counter() - started)


def game_rate(games: list[list[int]]) -> float:
    started = time.perf_counter()
    for seed, actions in enumerate(games):
        game = sg.Game(seed=seed)
        for action in actions:
            game.observe(game.to_move)
            game.legal_actions()
            game.play(action)
    return sum(map(len, games)) / (time.perf_counter() - started)


def batch_rate(size: int, threads: int, moves: int) -> float:
    batch, agent = sg.GameBatch(size, threads=threads), silvergold_agents.load("random")
    steps, seconds = max(moves // size, 100), 0.0
    for _ in range(steps):
        actions = agent.act(batch.observations, batch.masks)
        started = time.perf_counter()
        batch.step(actions)
        seconds += time.perf_counter() - started
    return steps * size / seconds


def main(repeats: int = 7, moves: int = 500_000) -> None:
    games = recorded_games(moves // 25)
    work: dict[str, Callable[[], float]] = {
        "PettingZoo AEC loop": functools.partial(aec_rate, games),
        "Game: observe, legal_actions, play": functools.partial(game_rate, games),
    }
    for threads in sorted({1, usable_cores()}):
        work[f"GameBatch, 1,024 games, {threads} thread(s)"] = functools.partial(batch_rate, 1024, threads, moves)
    rounds = [[measure() for measure in work.values()] for _ in range(1 + repeats)][1:]  # the first may compile
    for name, rates in zip(work, zip(*rounds, strict=True), strict=True):
        print(f"{name:40} {statistics.median(rates):>11,.0f} moves/s  ({min(rates):,.0f} to {max(rates):,.0f})")


if __name__ == "__main__":
    typer.run(main)
