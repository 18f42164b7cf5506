"""Determinization: dealing the hidden cards at random, so that a game can be played on as if they were known.

See Cowling, Powley and Whitehouse, "Information Set Monte Carlo Tree Search" (2012), for the method and its limits.
"""

from typing import Any

import numpy as np

from silvergold_env.engine.deal import deal_unseen
from silvergold_env.engine.jit.compiler import kernel, routine
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.engine.rng import stream


@routine
def determinize(root: np.ndarray, seed: Any, deal: int, game: np.ndarray) -> None:
    """Make `game` the root with one deal of the cards that seat 0 cannot see. The seed and the deal's number fix it."""
    rng = scratch(1, np.uint64)
    rng[0] = stream(seed, deal)
    game[0] = root[0]
    deal_unseen(rng, game[0])


@kernel
def determinize_all(root: np.ndarray, seed: np.uint64, first: int, games: np.ndarray) -> None:
    """Fill `games` with the deals from `first` on."""
    for index in range(len(games)):
        determinize(root, seed, first + index, games[index:])
