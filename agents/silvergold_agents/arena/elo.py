"""Elo ratings: a Bradley-Terry fit to who outscored whom, with intervals from a Bayesian bootstrap over deals."""

import math

import numpy as np

from silvergold_agents.arena.intervals import PRIOR_DEALS, TAILS, Estimate

_POINTS_A_LOGIT = 400 / math.log(10)
_DRAWS = 2000
_MOST_STEPS = 200
_CLOSE_ENOUGH = 1e-8


def _fit(wins: np.ndarray, anchor: int | None) -> np.ndarray:
    """The most likely ratings (fits, agents) for `wins[fit, winner, loser]`. By Newton's method."""
    agents = wins.shape[-1]
    meetings = wins + wins.swapaxes(1, 2)
    logits = np.zeros(wins.shape[:2])
    for _ in range(_MOST_STEPS):
        chances = 1 / (1 + np.exp(logits[:, None, :] - logits[:, :, None]))
        slope = (wins - meetings * chances).sum(axis=2)
        links = meetings * chances * chances.swapaxes(1, 2)
        # Only differences count; the added 1 pins the mean.
        curvature = links.sum(axis=2)[:, :, None] * np.eye(agents) - links + 1
        step = np.linalg.solve(curvature, slope[:, :, None])[:, :, 0]
        longest = np.abs(step).max(axis=1, keepdims=True)
        logits += step / np.maximum(longest, 1)  # a full step can overshoot when a match is lopsided
        if longest.max() < _CLOSE_ENOUGH:
            break
    return _POINTS_A_LOGIT * (logits if anchor is None else logits - logits[:, [anchor]])


def elo_ratings(beats: np.ndarray, anchor: int | None = None) -> list[Estimate]:
    """Ratings from `beats[deal, a, b]`: the part of their meetings on that deal in which a outscored b.

    Every pair that met has a prior of half a deal won and half a deal lost, so an agent that wins every game has a
    finite rating, and its interval has a width. The `anchor` has a rating of 0, or else the mean has.
    """
    agents = beats.shape[-1]
    pairs = (1 - np.eye(agents)) * (beats + beats.swapaxes(1, 2)).any(axis=0)
    # Deals with the same results are weighed together, so a long match costs no more than a short one.
    results, deals = np.unique((beats * pairs).reshape(len(beats), -1), axis=0, return_counts=True)
    ratings = _fit((deals @ results).reshape(1, agents, agents) + PRIOR_DEALS * pairs, anchor)[0]
    rng = np.random.default_rng(0)
    draws = np.stack([rng.gamma(deals) @ results for _ in range(_DRAWS)]).reshape(_DRAWS, agents, agents)
    lows, highs = np.quantile(_fit(draws + rng.gamma(PRIOR_DEALS, size=draws.shape) * pairs, anchor), TAILS, axis=0)
    # Rounding hides the last bits, which depend on the machine's linear algebra. Adding 0 turns -0.0 into 0.0.
    rows = np.stack([ratings, np.minimum(lows, ratings), np.maximum(highs, ratings)], axis=1).round(2) + 0.0
    return [Estimate(*row) for row in rows.tolist()]
