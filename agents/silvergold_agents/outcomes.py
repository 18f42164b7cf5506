"""The three outcomes of a game that simulations add up, and that the value network predicts."""

import numpy as np

from silvergold_env.engine.jit.compiler import routine
from silvergold_env.engine.rewards import share
from silvergold_env.engine.state import Record
from silvergold_env.engine.turn import open_goals

# Alone, the chance is that of completing every goal, and the margin is the score.
CHANCE, MARGIN, SCORE, OUTCOMES = range(4)


@routine
def add_outcome(game: Record, seat: int, totals: np.ndarray) -> None:
    """Add a seat's outcomes of a finished game to its totals."""
    score, best_other = game.seats[seat].score, -np.inf if game.players > 1 else 0.0
    for other in range(game.players):
        if other != seat:
            best_other = max(best_other, game.seats[other].score)
    totals[CHANCE] += share(game, seat) if game.players > 1 else open_goals(game.seats[seat]) == 0
    totals[MARGIN] += score - best_other
    totals[SCORE] += score
