"""The processor time for each game of what a search does with a batch, on one thread."""

import argparse
import statistics
import time
import timeit
from collections.abc import Callable

import numpy as np

import silvergold_agents
import silvergold_env as sg

MOVES_PLAYED = 10


def microseconds(call: Callable[[], object], games: int, repeats: int) -> float:
    call()  # compiling and loading are not timed
    calls = max(20_000 // games, 1)
    seconds = timeit.repeat(call, timer=time.process_time, number=calls, repeat=repeats)
    return 1e6 * statistics.median(seconds) / (calls * games)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1024)
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=9)
    options = parser.parse_args()
    batch, agent = sg.GameBatch(options.games, options.players, threads=1), silvergold_agents.load("random")
    for _ in range(MOVES_PLAYED):
        batch.step(agent.act(batch.observations, batch.masks))
    indices = np.random.default_rng(0).integers(len(batch), size=len(batch))
    other, game = batch.gather(indices), batch.game(0)
    works: dict[str, tuple[Callable[[], object], int]] = {
        "gather(indices, into=other)": (lambda: batch.gather(indices, into=other), len(batch)),
        "gather(indices, into=itself)": (lambda: other.gather(indices, into=other), len(batch)),
        "rebuild(observations)": (lambda: other.rebuild(batch.observations), len(batch)),
        "determinize()": (other.determinize, len(batch)),
        "gather(indices)": (lambda: batch.gather(indices), len(batch)),
        "from_observations(observations)": (lambda: sg.GameBatch.from_observations(batch.observations), len(batch)),
        "Game.key()": (game.key, 1),
    }
    print("| call | µs a game |\n|---|---|")
    for name, (call, games) in works.items():
        print(f"| `{name}` | {microseconds(call, games, options.repeats):.2f} |")


if __name__ == "__main__":
    main()
