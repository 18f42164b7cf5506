"""Generalised advantage estimation (Schulman et al. 2016) for games in which the seats take turns."""

import numpy as np
from numpy.typing import ArrayLike


def seat_advantages(
    rewards: ArrayLike,
    values: ArrayLike,
    seats: ArrayLike,
    done: ArrayLike,
    last_values: ArrayLike,
    last_seats: ArrayLike,
    gamma: float = 1.0,
    gae_lambda: float = 0.8,
) -> np.ndarray:
    """Advantages (moves, games), each from the mover's own rewards and the value at the mover's own next turn.

    `rewards` is (moves, games, players): what each step paid every seat. `values`, `seats` and `done` are
    (moves, games): the mover's value, the mover's seat, and whether the step ended the game. `last_values` and
    `last_seats` are (games,): the value and seat of the next mover after the rollout. `gamma` and `gae_lambda` apply
    once for each of a seat's own turns.

    A move whose seat's next turn lies beyond that has nothing to be measured against, and gets an advantage of 0.
    Leave it out of the loss: `has_target` says which to keep. Returns for the critic are `advantages + values`.
    """
    rewards, values, seats = np.asarray(rewards, float), np.asarray(values, float), np.asarray(seats)
    done, last_values, last_seats = np.asarray(done, bool), np.asarray(last_values, float), np.asarray(last_seats)
    if rewards.ndim != 3 or not rewards.shape[:2] == values.shape == seats.shape == done.shape:
        shapes = ", ".join(str(array.shape) for array in (rewards, values, seats, done))
        raise ValueError(
            f"rewards must be (moves, games, players), and values, seats and done (moves, games), not {shapes}"
        )
    moves, games, players = rewards.shape
    if not last_values.shape == last_seats.shape == (games,):
        raise ValueError(
            f"last_values and last_seats must be ({games},), not {last_values.shape} and {last_seats.shape}"
        )
    if not all(array.dtype.kind in "iu" and np.isin(array, range(players)).all() for array in (seats, last_seats)):
        raise ValueError(f"seats must be integers from 0 to {players - 1}")

    every_game = np.arange(games)
    advantages = np.zeros((moves, games), np.float32)
    # For each seat, looking forward from the move at hand: what it is paid up to its next turn, and that turn's worth.
    paid, next_value, next_advantage = np.zeros((3, games, players))
    has_next = np.zeros((games, players), bool)
    next_value[every_game, last_seats], has_next[every_game, last_seats] = last_values, True
    for move in reversed(range(moves)):
        ended = done[move]
        paid[ended] = next_value[ended] = next_advantage[ended] = 0
        has_next[ended] = True
        paid += rewards[move]
        mover = every_game, seats[move]
        td_error = paid[mover] + gamma * next_value[mover] - values[move]
        advantages[move] = np.where(has_next[mover], td_error + gamma * gae_lambda * next_advantage[mover], 0)
        paid[mover], next_value[mover], next_advantage[mover], has_next[mover] = 0, values[move], advantages[move], True
    return advantages


def has_target(seats: np.ndarray, done: np.ndarray) -> np.ndarray:
    """Which moves (moves, games) are followed by their seat's next turn or by the game's end, and so can be judged.

    `seats` has the turn after the rollout too.
    """
    is_mover = seats[..., None] == np.arange(seats.max() + 1)
    turns_left = (is_mover * is_mover[::-1].cumsum(axis=0)[::-1]).sum(axis=2)
    return (turns_left[:-1] > 1) | np.logical_or.accumulate(done[::-1])[::-1]


def advantages_and_returns(
    rewards: np.ndarray,
    values: np.ndarray,
    q_values: np.ndarray,
    seats: np.ndarray,
    done: np.ndarray,
    gamma: float,
    gae_lambda: float,
    luck: float,
) -> tuple[np.ndarray, np.ndarray]:
    """A rollout's advantages, and its targets for the critic. `values`, `q_values` and `seats` have the turn after it.

    An advantage is the critic's own, Q(s, a) - V(s), plus `luck` times the lambda-sum of the TD errors of Q. The cards
    decide far more of those errors than the move does, so trusting the critic removes most of the noise. With a critic
    that gives all of a turn's moves one value, and `luck` 1, this is plain GAE.
    """
    predicted = (q_values - values)[:-1]
    is_mover = seats[:-1, :, None] == np.arange(rewards.shape[2])
    unforeseen = rewards - predicted[..., None] * is_mover
    td_errors = seat_advantages(unforeseen, values[:-1], seats[:-1], done, values[-1], seats[-1], gamma, gae_lambda)
    return predicted + luck * td_errors, q_values[:-1] + td_errors
