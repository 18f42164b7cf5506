"""What one player's scores are worth when others play on, and may end the game after any turn.

Payoffs are an array by the player's turn, the cards that it has earned (which shorten the deck), its score, and the
four figures below. In place of it, None makes a score worth its points.
"""

from typing import Any

import numpy as np

from silvergold_env.engine.jit.compiler import inlined
from silvergold_env.engine.state import Record

# The chance that the game ends before the next turn, times what the score is then worth; the chance that it goes on;
# the value if the score never changes; and the most that any play can make of a score that is never exceeded.
PAID, GOES_ON, SETTLED, BEST_CASE, FIGURES = range(5)


def new_payoffs(turns: int, most_earned: int, full_score: int) -> np.ndarray:
    """Zeros. Scores are counted from minus the full score, and a last turn, which no game reaches, stays zero."""
    return np.zeros((turns + 1, most_earned + 1, 2 * full_score + 1, FIGURES))


def complete(payoffs: np.ndarray) -> None:
    """Work out the last two figures from the first two, by backward induction."""
    for now, later in zip(payoffs[-2::-1], payoffs[:0:-1], strict=True):
        now[..., SETTLED] = now[..., PAID] + now[..., GOES_ON] * later[..., SETTLED]
        best = now[..., PAID] + now[..., GOES_ON] * later[..., BEST_CASE]
        now[..., BEST_CASE] = np.maximum.accumulate(np.maximum.accumulate(best[::-1])[::-1], axis=1)


@inlined
def _figure(payoffs: np.ndarray, node: Record, turns_on: int, score: int, figure: int) -> float:
    return payoffs[node.turns - 1 + turns_on, node.earned, payoffs.shape[2] // 2 + score, figure]


@inlined
def ending(payoffs: Any, node: Record) -> tuple[float, float]:
    """`PAID` and `GOES_ON` after the node's move."""
    if payoffs is None:
        return 0.0, 1.0
    score = node.game.seats[0].score
    return _figure(payoffs, node, 0, score, PAID), _figure(payoffs, node, 0, score, GOES_ON)


@inlined
def settled(payoffs: Any, node: Record) -> float:
    if payoffs is None:
        return float(node.game.seats[0].score)
    return _figure(payoffs, node, 0, node.game.seats[0].score, SETTLED)


@inlined
def best_case(payoffs: Any, node: Record, turns_on: int, ceiling: int) -> float:
    if payoffs is None:
        return float(ceiling)
    return _figure(payoffs, node, turns_on, ceiling, BEST_CASE)
