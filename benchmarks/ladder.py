"""Agents against `heuristic-v0`, for every preset and table size, as a Markdown table.

    python benchmarks/ladder.py

A cell is one seat's share against copies of the heuristic, or in a solo game its mean score, on report deals. It is
the mean of games that were played. An agent that searches takes hours at each table, so it plays only if it is named.
"""

import functools
import itertools
import math
from concurrent.futures import ProcessPoolExecutor
from typing import Annotated

import typer

import silvergold_agents
import silvergold_env as sg
from silvergold_agents.arena import Estimate, mean_interval, play_deals, share_interval, shares
from silvergold_agents.arena.results import score_limits

OPPONENT = "heuristic-v0"
AGENTS = ("random-v0", "greedy-v0", "casual-v0", OPPONENT, "planes-v0", "ppo-v0", "td-v0", "ppo-v1")


def measure(cell: tuple[str, int, str], games: int) -> Estimate | None:
    rules, players, name = cell
    if name == "planes-v0" and (rules, players) != ("standard", 2):  # it knows no other game
        return None
    lineup = [silvergold_agents.load(each, players, rules) for each in (name, *[OPPONENT] * (players - 1))]
    scores = play_deals(lineup, sg.evaluation_seeds(math.ceil(games / players)), rules)
    if players == 1:
        return mean_interval(scores[..., 0], score_limits(sg.PRESETS[rules]))
    return share_interval(shares(scores)[..., 0])


def main(
    agents: Annotated[list[str] | None, typer.Argument()] = None,
    games: int = 4000,
    workers: int = 2,
    rules: str = "",
    players: int = 0,
) -> None:
    """`rules` and `players` choose some of the rows."""
    tables = list(itertools.product([rules] if rules else sg.PRESETS, [players] if players else range(1, 5)))
    names = agents or AGENTS
    widest: dict[str, float] = {}
    print("| rules | players |", " | ".join(f"`{name}`" for name in names), "|\n" + "|---" * (2 + len(names)) + "|")
    with ProcessPoolExecutor(workers) as pool:
        for preset, seats in tables:
            row = list(pool.map(functools.partial(measure, games=games), [(preset, seats, name) for name in names]))
            unit, digits = ("points", 1) if seats == 1 else ("of a share", 2)
            cells = (f"{each.value:.{digits}f}" if each else "" for each in row)
            print(f"| `{preset}` | {seats} |", " | ".join(cells), "|", flush=True)
            for value, low, high in filter(None, row):
                widest[unit] = max(widest.get(unit, 0.0), value - low, high - value)
    reaches = " or ".join(f"{reach:.2f} {unit}" for unit, reach in widest.items())
    print(f"\nEach cell has {games:,} games, and its 95% interval reaches at most {reaches} to either side.")


if __name__ == "__main__":
    typer.run(main)
