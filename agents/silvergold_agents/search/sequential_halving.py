"""Sequential halving: spending a budget of simulations on finding the best of a few moves.

See Karnin, Koren and Somekh, "Almost Optimal Exploration in Multi-Armed Bandits" (2013).
"""

from collections.abc import Callable

import numpy as np

from silvergold_agents.outcomes import CHANCE, MARGIN, OUTCOMES


def sequential_halving(
    simulate: Callable[[np.ndarray, int, int], np.ndarray], actions: np.ndarray, budget: int, margin_weight: float
) -> np.ndarray:
    """The actions, best first. All are tried on the same deals, and the worse half is dropped after each round.

    `simulate(actions, first, last)` sums each action's outcomes over those deals. `margin_weight` is a point of margin
    in chances of winning: it steadies the estimates and keeps a won game tidy.
    """
    actions, totals = actions.copy(), np.zeros((len(actions), OUTCOMES))
    racing, rounds, deals = len(actions), (len(actions) - 1).bit_length(), 0
    while racing > 1:
        more = max(budget // (rounds * racing), 1)
        totals[:racing] += simulate(actions[:racing], deals, deals + more)
        order = np.argsort(-totals[:racing, CHANCE] - margin_weight * totals[:racing, MARGIN], kind="stable")
        actions[:racing], totals[:racing] = actions[order], totals[order]
        racing, deals = (racing + 1) // 2, deals + more
    return actions
