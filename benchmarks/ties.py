"""How often two copies of an agent tie in the standard game. Many ties would mean that it has no room at the top.

python benchmarks/ties.py master-v1
"""

import typer

import silvergold_agents
import silvergold_env as sg
from silvergold_agents.arena import play_games, share_interval


def main(name: str, games: int = 80) -> None:
    deals = [sg.Game(seed=seed) for seed in sg.evaluation_seeds(games)]
    first, second = play_games(deals, [silvergold_agents.load(name)] * 2).scores.T
    print("ties: {:.2f} [{:.2f}, {:.2f}]".format(*share_interval(first == second)))


if __name__ == "__main__":
    typer.run(main)
