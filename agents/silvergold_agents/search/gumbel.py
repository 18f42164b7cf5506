"""Gumbel search: improving a policy with few simulations, for many positions at once.

See Danihelka, Guez, Schrittwieser and Silver, "Policy improvement by planning with Gumbel" (2022). This is that paper's
root. Cards are drawn after every move, so that a simulation hardly ever meets a position twice, and no tree is kept.

Shapes: n positions, k moves considered in each.
"""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from silvergold_agents.search.sequential_halving import Rounds, halving_rounds, sequential_halving

VISITS_OFFSET = 50  # the paper's c_visit
_LEAST_SPREAD = 1e-8

# (positions, actions, deals) -> the return of each simulation. A deal's number fixes its hidden cards.
Simulate = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


class SearchResult(NamedTuple):
    actions: np.ndarray  # (n,)
    policy: np.ndarray  # (n, actions): the improved policy
    values: np.ndarray  # (n,): the mean of the completed Q-values under that policy
    simulations: int


@dataclasses.dataclass(frozen=True)
class GumbelSearch:
    """Spends `simulations` on up to `considered` moves of each position.

    Q-values are normalised to the range from 0 to 1, as in the paper and in mctx, so their units do not matter.
    Version 0 takes them as they are, and leaves unspent what it had planned for moves that a position lacks. Stored
    runs and the shipped models search by it.
    """

    considered: int
    simulations: int
    value_scale: float = 0.1  # the paper's c_scale, at mctx's default
    version: int = 1

    def _rounds(self, legal: int) -> Rounds:
        if self.version > 0 or legal < 2:  # a forced move needs no search
            return halving_rounds(min(self.considered, legal), self.simulations)
        return [(min(racing, legal), deals) for racing, deals in halving_rounds(self.considered, self.simulations)]

    def _scales(self, q_values: np.ndarray, visits: np.ndarray, mixed: np.ndarray) -> np.ndarray:
        """(n, 1): what a Q-value is multiplied by before it is added to a logit."""
        scales = (VISITS_OFFSET + visits.max(axis=1, keepdims=True)) * self.value_scale
        completed = np.hstack([np.where(visits > 0, q_values, mixed), mixed])
        return scales / np.ptp(completed, axis=1, keepdims=True).clip(_LEAST_SPREAD) if self.version > 0 else scales

    def __call__(
        self, logits: np.ndarray, values: np.ndarray, simulate: Simulate, noise: np.ndarray | float = 0.0
    ) -> SearchResult:
        """Search each position, given the network's logits, which are minus infinity where forbidden, and its values.

        With standard Gumbel `noise`, the moves considered are a sample without replacement from the policy. With 0 they
        are its likeliest.
        """
        games, noisy = np.arange(len(logits))[:, None], logits + noise
        width = min(self.considered, self.simulations, logits.shape[1])
        actions = np.argpartition(-noisy, width - 1, axis=1)[:, :width]
        actions = np.take_along_axis(actions, np.argsort(-noisy[games, actions], axis=1, kind="stable"), axis=1)
        priors, (q_values, visits) = logits[games, actions], np.zeros((2, *actions.shape))

        def run_round(rows: np.ndarray, places: np.ndarray, dealt: np.ndarray, deals: np.ndarray) -> np.ndarray:
            counts = deals[rows]
            starts = counts.cumsum() - counts
            numbers = np.arange(counts.sum()) + (dealt[rows] - starts).repeat(counts)
            returns = simulate(rows.repeat(counts), actions[rows, places].repeat(counts), numbers)
            visits[rows, places] += counts
            changes = (np.add.reduceat(returns, starts) - counts * q_values[rows, places]) / visits[rows, places]
            # The moves that are out did not meet these deals, so they get the luck that the others had in common.
            luck = np.bincount(rows, changes, len(logits)) / np.bincount(rows, None, len(logits)).clip(1)
            raced = q_values[rows, places] + changes
            q_values[:] += luck[:, None]
            q_values[rows, places] = raced
            scales = self._scales(q_values, visits, _mixed_values(values, priors, q_values, visits))
            return noisy[games, actions] + scales * q_values

        rounds = list(map(self._rounds, np.isfinite(priors).sum(axis=1).tolist()))
        best = sequential_halving(rounds, width, run_round)[:, :1]
        mixed = _mixed_values(values, priors, q_values, visits)
        advantages = np.where(visits > 0, q_values - mixed, 0)
        improved = logits.copy()
        improved[games, actions] += self._scales(q_values, visits, mixed) * advantages
        policy = _softmax(improved)
        gains = (policy[games, actions] * advantages).sum(axis=1)
        return SearchResult(actions[games, best][:, 0], policy, mixed[:, 0] + gains, int(visits.sum()))


def _mixed_values(values: np.ndarray, logits: np.ndarray, q_values: np.ndarray, visits: np.ndarray) -> np.ndarray:
    """(n, 1): what stands in for the Q-value of a move that was not tried, by the paper's appendix D."""
    total = visits.sum(axis=1)
    return ((values + total * (_softmax(logits) * q_values).sum(axis=1)) / (1 + total))[:, None]


def _softmax(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)
