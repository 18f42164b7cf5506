"""The timed loops, which are the same for our environments and the peers'. Choosing actions is never in the time."""

import itertools
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

GAMES = 1024  # in a batch
BYTES_A_LISTED_ACTION = 8
_RECORDED_GAMES = 200


class Work(NamedTuple):
    bytes_a_move: float
    run: Callable[[], tuple[float, float]]  # plays a little, and returns the moves and the seconds that they took


def rate(work: Work, seconds: float) -> float:
    """Moves a second, over about so much time on the clock."""
    moves, spent, end = 0.0, 0.0, time.perf_counter() + seconds
    while not moves or time.perf_counter() < end:
        more, longer = work.run()
        moves, spent = moves + more, spent + longer
    return moves / spent


def replayed(record: Callable[[int], list[int]], replay: Callable[[int, list[int]], None], size: float) -> Work:
    """Games one at a time. `record` plays the game of a seed at random, and only its `replay` is timed."""
    games: Iterator[tuple[int, list[int]]] = itertools.cycle([(seed, record(seed)) for seed in range(_RECORDED_GAMES)])

    def run() -> tuple[float, float]:
        seed, actions = next(games)
        started = time.perf_counter()
        replay(seed, actions)
        return len(actions), time.perf_counter() - started

    return Work(size, run)


def aec_loop(env: Any) -> Work:
    """PettingZoo's usual loop, with its resets and the last steps of finished agents."""
    rng = np.random.default_rng(0)

    def record(seed: int) -> list[int]:
        env.reset(seed=seed)
        actions = []
        for _ in env.agent_iter():
            observation, _, terminated, _, _ = env.last()
            if not terminated:
                actions.append(int(rng.choice(np.flatnonzero(observation["action_mask"]))))
            env.step(None if terminated else actions[-1])
        return actions

    def replay(seed: int, actions: list[int]) -> None:
        env.reset(seed=seed)
        remaining = iter(actions)
        for _ in env.agent_iter():
            env.last()
            env.step(next(remaining, None))

    env.reset(seed=0)
    return replayed(record, replay, sum(array.nbytes for array in env.last()[0].values()))


def stepped(choose: Callable[[], Any], step: Callable[[Any], None], moves: float, size: float) -> Work:
    """A batch. Its actions are chosen between steps, from the masks that the last step wrote."""

    def run() -> tuple[float, float]:
        actions = choose()
        started = time.perf_counter()
        step(actions)
        return moves, time.perf_counter() - started

    return Work(size, run)
