"""Every agent against `heuristic-v0`, for every preset and table size, as a Markdown table.

    python benchmarks/ladder.py

A cell is one seat's share against copies of the heuristic, or in a solo game its mean score, on report deals.

Agents that search are too slow for thousands of games. By the performance difference lemma (Kakade and Langford, 2002),
such an agent's result is `ppo-v1`'s plus, summed over its moves, what `ppo-v1` would make of that move less what it
would make of its own. Playouts on common deals estimate each term without bias, and most of a game's luck drops out.
"""

import functools
import itertools
import math
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import typer

import silvergold_agents
import silvergold_env as sg
from futures import final_scores, reshuffled
from silvergold_agents.arena import mean_interval, play_deals, shares

OPPONENT, BASE = "heuristic-v0", "ppo-v1"
QUICK = ("random-v0", "greedy-v0", "casual-v0", OPPONENT, "planes-v0", "ppo-v0", BASE)
SLOW = {"search-v0": 0.4, "master-v0": 0.4, "master-v1": 1}  # and their part of `slow_games`
MORE_GAMES = {("master-v1", "collect"): 2}  # its gain is small there, and its moves are quick
PLAYOUTS = 32


def results_of(scores: np.ndarray) -> np.ndarray:
    return shares(scores) if scores.shape[-1] > 1 else scores


def advantage(game: sg.Game, action: int, instead_of: int, lineup: list, rng: np.random.Generator) -> float:
    """What the mover gains by one action over another, if the `lineup` plays on with the deck shuffled anew."""
    games = []
    for _ in range(PLAYOUTS):
        games += [shuffled := reshuffled(game, rng), shuffled.clone()]
        games[-2].play(action)
        games[-1].play(instead_of)
    seating = [int(seat != game.to_move) for seat in range(game.players)]
    results = results_of(final_scores(games, lineup, seating))[:, game.to_move]
    return float(np.mean(results[::2] - results[1::2]))


def gains_over_base(name: str, players: int, rules: str, games: int) -> list[float]:
    agent, base, opponent = (silvergold_agents.load(each, players, rules) for each in (name, BASE, OPPONENT))
    gains, rng = [], np.random.default_rng(0)
    for number, seed in enumerate(sg.evaluation_seeds(games, seed=1)):
        game, gain = sg.Game(players, rules, seed), 0.0
        while not game.is_over:
            turn, is_own = (
                (game.observe(game.to_move)[None], game.action_mask()[None]),
                game.to_move == number % players,
            )
            [action] = (agent if is_own else opponent).act(*turn)
            if is_own and action != (usual := base.act(*turn)[0]):
                gain += advantage(game, action, usual, [base, opponent], rng)
            game.play(action)
        gains.append(gain)
    return gains


def quick_results(name: str, players: int, rules: str, games: int) -> np.ndarray:
    lineup = [silvergold_agents.load(each, players, rules) for each in (name, *[OPPONENT] * (players - 1))]
    return results_of(play_deals(lineup, sg.evaluation_seeds(math.ceil(games / players)), rules))[..., 0]


def measure(cell: tuple[str, int, str], games: int, slow_games: int) -> tuple[float, float]:
    """A quick agent's result or a slow one's gain, and half the width of its 95% interval."""
    rules, players, name = cell
    if name in SLOW:
        found = mean_interval(
            gains_over_base(name, players, rules, round(slow_games * SLOW[name] * MORE_GAMES.get((name, rules), 1)))
        )
    else:
        found = mean_interval(quick_results(name, players, rules, games))
    print(*cell, f"{found.value:.4f} ± {found.high - found.value:.4f}", file=sys.stderr, flush=True)
    return found.value, found.high - found.value


def main(games: int = 4000, slow_games: int = 40, workers: int = 2, rules: str = "", players: int = 0) -> None:
    """`rules` and `players` choose some of the rows."""
    tables, names = (
        list(itertools.product([rules] if rules else sg.PRESETS, [players] if players else range(1, 5))),
        [*QUICK, *SLOW],
    )
    # `planes` reads the planes of two seats, and knows only the standard rules.
    cells = [
        (*table, name) for name in names[::-1] for table in tables if name != "planes-v0" or table == ("standard", 2)
    ]
    with ProcessPoolExecutor(workers) as pool:
        found = dict(
            zip(cells, pool.map(functools.partial(measure, games=games, slow_games=slow_games), cells), strict=True)
        )
    print("| rules | players |", " | ".join(f"`{name}`" for name in names), f"| its gain over `{BASE}` |")
    print("|---" * (3 + len(names)) + "|")
    for table in tables:
        (base, base_reach), row = found[*table, BASE], [found.get((*table, name)) for name in QUICK]
        gains = [found[*table, name] for name in SLOW]
        row += [(base + gain, math.hypot(base_reach, reach)) for gain, reach in gains] + gains[-1:]
        digits = 1 if table[1] == 1 else 2
        texts = (f"{each[0]:.{digits}f}&nbsp;±{each[1]:.{digits}f}" if each else "" for each in row)
        print(f"| `{table[0]}` | {table[1]} |", " | ".join(texts), "|")


if __name__ == "__main__":
    typer.run(main)
