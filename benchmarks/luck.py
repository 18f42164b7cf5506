"""How much the cards leave to skill under `collect`, as a Markdown table.

    python benchmarks/luck.py

Skill at placing shapes can at best make room for every card. So one seat gets an empty island again after each of its
moves, and plays against copies of `heuristic-v0`, which do not. What it still loses, no better placing could win.
"""

import math

import numpy as np
import typer

import silvergold_agents
import silvergold_env as sg
from silvergold_agents.arena import share_interval, shares

AGENTS = ("heuristic-v0", "ppo-v1")


def clear_island(game: sg.Game, seat: int) -> None:
    player = game._record["seats"][0, seat]
    player["free"] = player["land"]


def shares_with_endless_room(name: str, players: int, deals: int) -> np.ndarray:
    """(deals, seats)"""
    agent, opponent = (silvergold_agents.load(each, players, "collect") for each in (name, "heuristic-v0"))
    results = []
    for seat in range(players):
        games = [sg.Game(players, "collect", seed) for seed in sg.evaluation_seeds(deals)]
        while rows := [row for row, game in enumerate(games) if not game.is_over]:
            mover = games[rows[0]].to_move  # the same in every game
            turns = (
                np.array([games[row].observe(mover) for row in rows]),
                np.array([games[row].action_mask() for row in rows]),
            )
            for row, action in zip(rows, (agent if mover == seat else opponent).act(*turns), strict=True):
                games[row].play(action)
                clear_island(games[row], seat)
        results.append(shares(np.array([game.scores() for game in games]))[:, seat])
    return np.transpose(results)


def main(games: int = 4000) -> None:
    print("| players | even |", " | ".join(f"`{name}` with endless room" for name in AGENTS), "|")
    print("|---" * (2 + len(AGENTS)) + "|")
    for players in (2, 3, 4):
        found = [share_interval(shares_with_endless_room(name, players, math.ceil(games / players))) for name in AGENTS]
        print(
            f"| {players} | {1 / players:.2f} |",
            " | ".join("{:.3f} [{:.3f}, {:.3f}]".format(*each) for each in found),
            "|",
        )


if __name__ == "__main__":
    typer.run(main)
