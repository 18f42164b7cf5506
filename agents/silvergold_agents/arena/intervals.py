"""95% intervals over deals. The games of one deal are not independent, so each deal counts as one observation."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

Limits: TypeAlias = tuple[float, float]

UNLIMITED = -math.inf, math.inf
TAILS = (0.025, 0.975)
PRIOR_DEALS = 0.5  # wholly won, and as many wholly lost: Jeffreys' prior


class Estimate(NamedTuple):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float

    def within(self, least: float, most: float) -> "Estimate":
        """Cut to the values that are possible. The true one is among them, so it is covered as often as before."""
        return Estimate(self.value, max(self.low, float(least)), min(self.high, float(most)))


def _deal_means(values: ArrayLike) -> np.ndarray:
    values = np.asarray(values, float)
    if values.ndim == 0 or values.size == 0 or not np.isfinite(values).all():
        raise ValueError("an interval needs finite numbers, with one row for each deal")
    return values.reshape(len(values), -1).mean(axis=1)


def share_interval(shares: ArrayLike) -> Estimate:
    """The mean of shares from 0 to 1. The first axis is the deals, and any others are one deal's games.

    This is Jeffreys' interval, extended to fractions: a beta distribution with the mean and variance that a Dirichlet
    posterior over the deals gives. Unlike a normal interval, it keeps its coverage in lopsided matches.
    """
    from scipy.special import betaincinv

    deals = _deal_means(shares)
    if deals.min() < 0 or deals.max() > 1:
        raise ValueError("shares must be from 0 to 1")
    weight = len(deals) + 2 * PRIOR_DEALS
    centre = (deals.sum() + PRIOR_DEALS) / weight
    variance = ((np.square(deals).sum() + PRIOR_DEALS) / weight - centre**2) / (weight + 1)
    evidence = centre * (1 - centre) / variance - 1
    low, high = betaincinv(centre * evidence, (1 - centre) * evidence, TAILS)
    share = float(deals.mean())
    return Estimate(share, min(float(low), share), max(float(high), share))


def mean_interval(values: ArrayLike, limits: Limits = UNLIMITED) -> Estimate:
    """A mean with Student's t interval, cut to the `limits` of what is possible. A single deal gives those limits.

    The first axis is the deals.
    """
    from scipy.special import stdtrit

    deals = _deal_means(values)
    mean, count = float(deals.mean()), len(deals)
    reach = float(stdtrit(count - 1, TAILS[1]) * deals.std(ddof=1)) / math.sqrt(count) if count > 1 else math.inf
    return Estimate(mean, mean - reach, mean + reach).within(*limits)
