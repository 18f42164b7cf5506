"""Who won, from final scores."""

import numpy as np
from numpy.typing import ArrayLike


def shares(scores: ArrayLike) -> np.ndarray:
    """For scores with the players on the last axis: 1/k for each of the k with the top score, else 0."""
    scores = np.asarray(scores)
    winners = scores == scores.max(axis=-1, keepdims=True)
    return winners / winners.sum(axis=-1, keepdims=True)
