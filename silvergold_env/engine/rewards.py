"""Who won, and what each seat is paid."""

import numpy as np

from silvergold_env.engine.jit.compiler import inlined, routine
from silvergold_env.engine.jit.simd import load, total
from silvergold_env.engine.state import SCORE, Record
from silvergold_env.engine.turn import is_over, play


@routine
def share(game: Record, seat: int) -> float:
    """1/k for each of the k players with the top score, else 0."""
    level = 0
    for other in range(game.players):
        if game.seats[other].score > game.seats[seat].score:
            return 0.0
        level += game.seats[other].score == game.seats[seat].score
    return 1.0 / level


@routine
def full_score(player: Record) -> int:
    return total(load(player.number, 0))


@routine
def outcome(game: Record, seat: int) -> float:
    if game.players == 1:
        return game.seats[seat].score / full_score(game.seats[seat])
    return (game.players * share(game, seat) - 1.0) / (game.players - 1)


@inlined
def play_for_rewards(game: Record, cards: Record, action: int, reward: int, rewards: np.ndarray) -> None:
    """Make a legal move, and write what it pays each seat."""
    mover = game.to_move
    score_before = game.seats[mover].score
    play(game, cards, action)
    for seat in range(game.players):
        if reward == SCORE:
            rewards[seat] = game.seats[seat].score - score_before if seat == mover else 0.0
        else:
            rewards[seat] = outcome(game, seat) if is_over(game) else 0.0


@routine
def pay_forfeit(game: Record, rewards: np.ndarray) -> None:
    for seat in range(game.players):
        rewards[seat] = -1.0 if seat == game.to_move else 1.0 / (game.players - 1)
