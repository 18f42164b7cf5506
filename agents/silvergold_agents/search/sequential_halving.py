"""Sequential halving: spending a budget of simulations on finding the best of a few moves.

See Karnin, Koren and Somekh, "Almost Optimal Exploration in Multi-Armed Bandits" (2013).

Shapes: n positions, k moves in each.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from silvergold_agents.outcomes import CHANCE, MARGIN, OUTCOMES

Rounds: TypeAlias = Sequence[tuple[int, int]]  # for each: how many moves are still in the race, and the deals of each
# (rows, places, dealt, deals) -> (n, k) scores of all moves, once each of the moves at `rows` and `places` has been
# tried on the next `deals[row]` deals, which follow the first `dealt[row]`.
RunRound: TypeAlias = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def halving_rounds(moves: int, simulations: int) -> Rounds:
    """Rounds that keep to the budget, and spend what is left of it on the last two moves."""
    racing, left, rounds = min(moves, simulations), simulations, []
    halvings = (racing - 1).bit_length()
    while 2 <= racing <= left:
        deals = left // 2 if racing == 2 else max(simulations // (halvings * racing), 1)
        rounds.append((racing, deals := min(deals, left // racing)))
        racing, left = max(racing // 2, 2), left - racing * deals
    return rounds


def sequential_halving(rounds: Sequence[Rounds], moves: int, run_round: RunRound) -> np.ndarray:
    """(n, k): the places of each position's moves, best first. Those in a race are tried on the same deals."""
    ranking, dealt = np.tile(np.arange(moves), (len(rounds), 1)), np.zeros(len(rounds), np.int64)
    for this_round in itertools.zip_longest(*rounds, fillvalue=(0, 0)):
        racing, deals = np.transpose(this_round)
        is_racing = np.arange(moves) < racing[:, None]
        scores = np.take_along_axis(run_round(is_racing.nonzero()[0], ranking[is_racing], dealt, deals), ranking, 1)
        order = np.argsort(np.where(is_racing, -scores, np.inf), axis=1, kind="stable")
        ranking, dealt = np.take_along_axis(ranking, order, 1), dealt + deals
    return ranking


def best_first(
    simulate: Callable[[np.ndarray, int, int], np.ndarray], actions: np.ndarray, budget: int, margin_weight: float
) -> np.ndarray:
    """One position's actions, by the paper's own rounds, each of which gets an equal part of the budget.

    `simulate(actions, first, last)` sums each action's outcomes over those deals. `margin_weight` is a point of margin
    in chances of winning: it steadies the estimates and keeps a won game tidy.
    """
    totals, halvings = np.zeros((len(actions), OUTCOMES)), (len(actions) - 1).bit_length()
    sizes = [-(-len(actions) // 2**halving) for halving in range(halvings)]
    rounds = [(racing, max(budget // (halvings * racing), 1)) for racing in sizes]

    def run_round(rows: np.ndarray, places: np.ndarray, dealt: np.ndarray, deals: np.ndarray) -> np.ndarray:
        totals[places] += simulate(actions[places], int(dealt[0]), int(dealt[0] + deals[0]))
        return (totals[:, CHANCE] + margin_weight * totals[:, MARGIN])[None]

    return actions[sequential_halving([rounds], len(actions), run_round)[0]]
