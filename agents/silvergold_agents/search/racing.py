"""Racing: simulating moves on the same deals, and dropping each once it is unlikely to be the best.

See Maron and Moore, "The racing algorithm" (1997). An easy choice thus takes few simulations. A hard one becomes
sequential halving, since each round doubles the deals and has room for half as many moves.
"""

from collections.abc import Callable

import numpy as np

_ROUNDS = 5  # that the budget allows if every round is full
_PRIOR_DEALS = 24  # how many simulations the network's own estimate is worth
_CONFIDENCE = 1.6  # standard errors
_NEGLIGIBLE = 0.004  # a gain in utility that is not worth looking for
MOST_MOVES = 2 ** (_ROUNDS - 1)


def race(simulate: Callable[[np.ndarray, int, int], np.ndarray], priors: np.ndarray, budget: int) -> np.ndarray:
    """The places of the moves, best first. `simulate(places, first, last)` gives their utilities on those deals."""
    racing, dropped, samples = np.argsort(-priors, kind="stable"), np.arange(0), np.empty((len(priors), 0))
    room, deals = MOST_MOVES, max(budget // (_ROUNDS * MOST_MOVES), 1)
    while len(racing) > 1 and budget >= len(racing):
        first, more = samples.shape[1], min(deals, budget // len(racing))
        samples, budget = np.hstack([samples, simulate(racing, first, first + more)]), budget - more * len(racing)
        weight, room, deals = _PRIOR_DEALS + first + more, max(room // 2, 2), 2 * deals
        means = (_PRIOR_DEALS * priors[racing] + samples.sum(axis=1)) / weight
        order = np.argsort(-means, kind="stable")
        racing, samples, means = racing[order], samples[order], means[order]
        stays = means + _CONFIDENCE * (samples - samples[0]).std(axis=1) / weight**0.5 > means[0] + _NEGLIGIBLE
        stays[0] = True
        stays &= stays.cumsum() <= room
        racing, dropped, samples = racing[stays], np.append(racing[~stays], dropped), samples[stays]
    return np.append(racing, dropped)
