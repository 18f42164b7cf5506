"""Racing: simulating moves on the same deals, and dropping each once it is not worth more simulations.

See Maron and Moore, "The racing algorithm" (1997). A move stays while the value of information about it, which is what
knowing its true utility would gain on average, exceeds the cost of doubling its deals (Russell and Wefald, "Principles
of metareasoning", 1991). So time goes to choices that are both close and uncertain.
"""

from collections.abc import Callable
from statistics import NormalDist

import numpy as np

_FIRST_DEALS, _GROWTH = 16, 0.4  # each later round adds this share of the deals so far
_PRIOR_DEALS = 32  # how many simulations the network's own estimate is worth
_COST = 1.25e-6  # of a simulation, in utility
_NORMAL = NormalDist()


def value_of_information(gap: float, error: float) -> float:
    """The mean of what a move is better than the leader by, or 0 where it is not, if it seems `gap` behind."""
    return error * _NORMAL.pdf(gap / error) - gap * _NORMAL.cdf(-gap / error) if error else 0.0


def _variances(differences: np.ndarray) -> np.ndarray:
    """Each row's, drawn toward their mean: a few deals may all miss the cards on which two moves differ."""
    own, deals = differences.var(axis=1), differences.shape[1]
    return (deals * own + _FIRST_DEALS * own.mean()) / (deals + _FIRST_DEALS)


def race(simulate: Callable[[np.ndarray, int, int], np.ndarray], priors: np.ndarray, budget: int) -> np.ndarray:
    """The places of the moves, best first. `simulate(places, first, last)` gives their utilities on those deals."""
    racing, dropped, samples = np.argsort(-priors, kind="stable"), np.arange(0), np.empty((len(priors), 0))
    while len(racing) > 1 and budget >= len(racing):
        first = samples.shape[1]
        more = min(max(int(_GROWTH * first), _FIRST_DEALS), budget // len(racing))
        samples, budget = np.hstack([samples, simulate(racing, first, first + more)]), budget - more * len(racing)
        weight = _PRIOR_DEALS + first + more
        means = (_PRIOR_DEALS * priors[racing] + samples.sum(axis=1)) / weight
        order = np.argsort(-means, kind="stable")
        racing, samples, means = racing[order], samples[order], means[order]
        errors = np.sqrt(_variances(samples[1:] - samples[0]) / weight)
        gains = np.array([np.inf, *map(value_of_information, means[0] - means[1:], errors)])
        stays = gains > _COST * weight
        racing, dropped, samples = racing[stays], np.append(racing[~stays], dropped), samples[stays]
    return np.append(racing, dropped)
