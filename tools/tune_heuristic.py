"""Tune the heuristic's weights by cross-entropy search in self-play, and print them.

    python tools/tune_heuristic.py standard

Each generation plays every candidate against the current mean, on the same tuning deals with the seats swapped.
"""

import argparse
import sys

import numpy as np

import silvergold_env as sg
from silvergold_agents.moves.heuristic_v0 import FEATURES, heuristic_move
from silvergold_agents.moves.move_list import workspace
from silvergold_agents.outcomes import CHANCE, MARGIN, OUTCOMES, add_outcome
from silvergold_env.engine.deal import deal
from silvergold_env.engine.jit.compiler import kernel
from silvergold_env.engine.turn import is_over, play
from silvergold_env.game.lookup_tables import card_table, setup_tables

CANDIDATES, ELITE = 40, 10
MARGIN_WEIGHT = 0.02
LENGTH = 1000  # only the direction of the weights matters


@kernel
def play_deals(
    seeds: np.ndarray, setup: tuple, cards: np.ndarray, weights: np.ndarray, seat: int, work: tuple, totals: np.ndarray
) -> None:
    game, moves = work[0][0], work[1][0]
    for seed in seeds:
        deal(game, setup[0][0], setup[1], seed)
        while not is_over(game):
            play(game, cards[0], heuristic_move(game, cards[0], weights[game.to_move], moves))
        add_outcome(game, seat, totals)


def fitness(candidate: np.ndarray, rival: np.ndarray, rules: sg.Rules, seeds: np.ndarray) -> float:
    totals = np.zeros(OUTCOMES)
    for seat, table in enumerate([(candidate, rival), (rival, candidate)]):
        weights = np.rint(table).astype(np.int64)
        play_deals(seeds, setup_tables(rules, 2), card_table(rules), weights, seat, workspace(), totals)
    return (totals[CHANCE] + MARGIN_WEIGHT * totals[MARGIN]) / (2 * len(seeds))


def tune(rules: sg.Rules, generations: int, deals: int, seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    mean, spread = np.zeros(len(FEATURES)), np.full(len(FEATURES), LENGTH / 3)
    for generation in range(generations):
        # Early generations tell candidates apart with few deals; late ones need many.
        count = max(deals * (generation + 1) ** 2 // generations**2, deals // 10, 1)
        seeds = np.array(sg.evaluation_seeds(count, seed + generation, "tuning"), np.uint64)
        candidates = rng.normal(mean, spread, (CANDIDATES, len(FEATURES)))
        candidates *= LENGTH / np.linalg.norm(candidates, axis=1, keepdims=True)
        results = np.array([fitness(candidate, mean, rules, seeds) for candidate in candidates])
        elite = candidates[np.argsort(-results)[:ELITE]]
        # Measuring the spread from the old mean keeps it wide along a direction that is still paying.
        spread = 0.5 * spread + 0.5 * np.sqrt(((elite - mean) ** 2).mean(axis=0))
        mean = elite.mean(axis=0)
        print(f"{generation + 1}/{generations}: best {results.max():.3f}, mean {mean.round()}", file=sys.stderr)
    return np.rint(mean).astype(int)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rules", nargs="?", default="standard")
    parser.add_argument("--generations", type=int, default=60)
    parser.add_argument("--deals", type=int, default=2000, help="for each candidate in the last generation")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print(tuple(tune(sg.Rules.load(arguments.rules), arguments.generations, arguments.deals, arguments.seed).tolist()))
