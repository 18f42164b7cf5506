"""What `LearnerBatch` calls: a batch as one seat of each game sees it."""

import numpy as np

from silvergold_env.engine.jit.compiler import lean_kernel
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.engine.masks import write_mask
from silvergold_env.engine.observation.versions import write_observation
from silvergold_env.engine.rewards import share
from silvergold_env.engine.state import POSES

_FORFEIT_REWARD = -1.0


@lean_kernel
def tally(rewards: np.ndarray, done: np.ndarray, seats: np.ndarray, paid: np.ndarray, ended: np.ndarray) -> int:
    """Add what the last step paid each seat, and which games it ended. Returns how many those are."""
    endings = 0
    for index in range(len(seats)):
        paid[index] += rewards[index, seats[index]]
        ended[index] |= done[index]
        endings += done[index]
    return endings


@lean_kernel
def read_scores(games: np.ndarray, seats: np.ndarray, scores: np.ndarray) -> None:
    for index in range(len(seats)):
        scores[index] = games[index].seats[seats[index]].score


@lean_kernel
def score_endings(
    games: np.ndarray, paid: np.ndarray, rows: np.ndarray, seats: np.ndarray, scores: np.ndarray, shares: np.ndarray
) -> None:
    for index in range(len(rows)):
        game = games[rows[index]]
        scores[index] = game.seats[seats[index]].score
        # Whatever the scores, a forfeit wins nothing. No other game that pays so little is won.
        shares[index] = share(game, seats[index]) if paid[rows[index]] > _FORFEIT_REWARD else 0.0


@lean_kernel
def show_endings(
    games: np.ndarray,
    cards: np.ndarray,
    rows: np.ndarray,
    seats: np.ndarray,
    observations: np.ndarray,
    masks: np.ndarray,
) -> None:
    """Cover some rows of a batch with their finished games, and with masks that allow the strike alone."""
    nowhere = scratch(POSES, np.uint64)
    for pose in range(POSES):
        nowhere[pose] = 0
    for index in range(len(rows)):
        write_observation(games[rows[index]], cards[0], seats[index], observations[rows[index]])
        write_mask(nowhere, True, masks[rows[index]])
