"""Gumbel search: improving a policy with few simulations, for many positions at once.

See Danihelka, Guez, Schrittwieser and Silver, "Policy improvement by planning with Gumbel" (2022). This is that paper's
root. Cards are drawn after every move, so that a simulation hardly ever meets a position twice, and no tree is kept.

Shapes: n positions, k moves considered in each.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

VISITS_OFFSET = 50  # the paper's c_visit

# (positions, actions, deals) -> the return of each simulation. A deal's number fixes its hidden cards.
Simulate = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


class SearchResult(NamedTuple):
    actions: np.ndarray  # (n,)
    policy: np.ndarray  # (n, actions): the improved policy
    values: np.ndarray  # (n,): the mean of the completed Q-values under that policy
    simulations: int


def halving_rounds(considered: int, simulations: int) -> list[tuple[int, int]]:
    """For each round of sequential halving: how many moves are still in the race, and the deals that each gets."""
    racing, left, rounds = min(considered, simulations), simulations, []
    halvings = (racing - 1).bit_length()
    while 2 <= racing <= left:
        deals = left // 2 if racing == 2 else max(simulations // (halvings * racing), 1)
        rounds.append((racing, deals := min(deals, left // racing)))
        racing, left = max(racing // 2, 2), left - racing * deals
    return rounds


def gumbel_search(
    logits: np.ndarray,
    values: np.ndarray,
    simulate: Simulate,
    noise: np.ndarray | float,
    rounds: list[tuple[int, int]],
    value_scale: float,
) -> SearchResult:
    """Search each position, given the network's logits, which are minus infinity where forbidden, and its values.

    With standard Gumbel `noise`, the moves considered are a sample without replacement from the policy. With 0 they
    are its likeliest.
    """
    games, noisy = np.arange(len(logits))[:, None], logits + noise
    actions = np.argpartition(-noisy, rounds[0][0] - 1, axis=1)[:, : rounds[0][0]]
    actions = np.take_along_axis(actions, np.argsort(-noisy[games, actions], axis=1, kind="stable"), axis=1)
    is_tried = np.isfinite(logits[games, actions])
    is_tried &= is_tried[:, 1:2]  # a forced move needs no search
    q_values, visits, dealt = np.zeros(actions.shape), np.zeros(actions.shape), 0

    for racing, deals in rounds:  # the columns stay sorted, best first
        rows, columns = is_tried[:, :racing].nonzero()
        numbers = np.tile(np.arange(dealt, dealt + deals), len(rows))
        returns = simulate(rows.repeat(deals), actions[rows, columns].repeat(deals), numbers).reshape(-1, deals)
        change = np.zeros(actions.shape)
        change[rows, columns] = (returns.mean(axis=1) - q_values[rows, columns]) * deals / (dealt + deals)
        # The moves that are out did not meet these deals, so they get the luck that the others had in common.
        change[:, racing:] = change.sum(axis=1, keepdims=True) / is_tried[:, :racing].sum(axis=1, keepdims=True).clip(1)
        q_values += change
        visits[rows, columns] = dealt = dealt + deals

        scale = (VISITS_OFFSET + dealt) * value_scale
        order = np.argsort(-(noisy[games, actions] + scale * q_values)[:, :racing], axis=1, kind="stable")
        for columns_of in (actions, q_values, visits, is_tried):
            columns_of[:, :racing] = columns_of[games, order]

    mixed = _mixed_values(values, logits[games, actions], q_values, visits)
    advantages = np.where(is_tried, q_values - mixed[:, None], 0)
    improved = logits.copy()
    improved[games, actions] += scale * advantages
    policy = _softmax(improved)
    gains = (policy[games, actions] * advantages).sum(axis=1)
    return SearchResult(actions[:, 0], policy, mixed + gains, int(visits.sum()))


def _mixed_values(values: np.ndarray, logits: np.ndarray, q_values: np.ndarray, visits: np.ndarray) -> np.ndarray:
    """What stands in for the Q-value of a move that was not tried: the paper's appendix D."""
    total = visits.sum(axis=1)
    return (values + total * (_softmax(logits) * q_values).sum(axis=1)) / (1 + total)


def _softmax(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)
