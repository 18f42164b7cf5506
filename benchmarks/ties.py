"""How often two copies of an agent tie. Many ties would mean that the rules leave it no room at the top.

python benchmarks/ties.py master-v1
"""

import functools
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import typer

import silvergold_agents
import silvergold_env as sg
from silvergold_agents.arena import play_games, share_interval


def scores_of(name: str, rules: str, seed: int) -> np.ndarray:
    return play_games([sg.Game(2, rules, seed)], [silvergold_agents.load(name, rules=rules)] * 2).scores[0]


def main(name: str, games: int = 400, rules: str = "standard", workers: int = 2) -> None:
    with ProcessPoolExecutor(workers) as pool:
        scores = list(pool.map(functools.partial(scores_of, name, rules), sg.evaluation_seeds(games)))
    first, second = np.transpose(scores)
    print("ties: {:.2f} [{:.2f}, {:.2f}]".format(*share_interval(first == second)))


if __name__ == "__main__":
    typer.run(main)
