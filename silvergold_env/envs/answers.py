"""Checking what an agent's `act` returned."""

from typing import Any

import numpy as np

from silvergold_env.engine.state import ACTIONS
from silvergold_env.game.batch import GameBatch


class WrongAnswer(ValueError):
    """Its `row` is a game of the batch for which the answer is wrong."""

    def __init__(self, cause: str, row: int = 0) -> None:
        super().__init__(cause)
        self.row = row


def read_answer(answer: Any, batch: GameBatch, rows: np.ndarray) -> np.ndarray:
    """A legal action for each of some games of a batch."""
    actions = np.asarray(answer)
    if actions.shape != rows.shape or actions.dtype.kind not in "iu":
        raise WrongAnswer(
            f"act must return {len(rows)} integers, not {actions.dtype} of shape {actions.shape}", rows[0]
        )
    in_range = actions.astype(np.int64) % ACTIONS
    legal = batch.masks[rows, in_range] & (in_range == actions)
    if not legal.all():
        first = legal.argmin()
        try:
            batch.game(rows[first]).play(int(actions[first]))
        except ValueError as refusal:
            raise WrongAnswer(str(refusal), rows[first]) from None
    return in_range
