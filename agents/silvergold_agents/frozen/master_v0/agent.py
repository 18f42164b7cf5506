"""`master-v0`: truncated rollouts in determinized games, shared out by sequential halving."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from silvergold_agents.afterstate.layers import new_q_values
from silvergold_agents.frozen.master_v0.network import (
    MARGIN_WEIGHT,
    greedy_index,
    pack_weights,
    write_q_values,
)
from silvergold_agents.moves.heuristic_v0 import list_candidates, weights_in
from silvergold_agents.moves.move_list import workspace
from silvergold_agents.outcomes import CHANCE, MARGIN, OUTCOMES
from silvergold_agents.search.lookahead import LookaheadAgent, Turn
from silvergold_agents.search.rollouts import rollouts_by
from silvergold_agents.search.sequential_halving import best_first
from silvergold_env.engine.jit.compiler import kernel, routine, widened
from silvergold_env.engine.state import ACTIONS, Record
from silvergold_env.game.lookup_tables import card_table
from silvergold_env.game.rules import RulesLike
from silvergold_env.io import fields

# How many of the heuristic's best moves the network values inside a simulation.
_OWN_CANDIDATES, _OTHERS_CANDIDATES = 8, 3
_CANDIDATES = 8  # moves that are searched
_DEPTH = 4  # own turns in a rollout
_DEALS_FOR_A_CHANCE = 96
_HOPELESS = 0.15  # a move that the network puts this far behind the best is not searched


@routine
def _choose(game: Record, cards: Record, policy: tuple, work: tuple, estimate: np.ndarray, is_last: bool) -> int:
    (weights, heuristic, others_candidates), moves, q_values = policy, work[1][0], work[2]
    list_candidates(game, cards, heuristic, _OWN_CANDIDATES if game.to_move == 0 else others_candidates, moves)
    if moves.count > 1 or is_last:
        write_q_values(game, cards, weights[0], moves, q_values)
    best = greedy_index(moves, q_values)
    for index in range(OUTCOMES if is_last else 0):
        estimate[index] = q_values[best, index]
    return widened(moves.action[best])


_roll_out_each = rollouts_by(_choose)


@kernel
def _simulate_each(
    root: np.ndarray,
    cards: np.ndarray,
    policy: tuple,
    actions: np.ndarray,
    deals: tuple,
    work: tuple,
    outcomes: np.ndarray,
) -> None:
    _roll_out_each(root, cards[0], policy, actions, deals, widened(_DEPTH), work, outcomes)


@kernel
def q_values_of_turn(
    root: np.ndarray, cards: np.ndarray, weights: np.ndarray, moves: np.ndarray, q_values: np.ndarray
) -> None:
    write_q_values(root[0], cards[0], weights[0], moves[0], q_values)


class MasterV0Agent(LookaheadAgent):
    """Tries the network's best moves in up to `simulations` rollouts."""

    def __init__(
        self,
        weights: Mapping[str, np.ndarray],
        rules: RulesLike = "standard",
        seed: int | None = 0,
        simulations: int = 2048,
    ) -> None:
        super().__init__(rules, seed, _DEALS_FOR_A_CHANCE)
        self._weights = pack_weights(weights)
        self._simulations = fields.whole_number(simulations, "simulations")

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Copied weights may be read-only, and no longer start on a cache line."""
        vars(self).update(state, _weights=pack_weights(state["_weights"]))

    def _rank(self, turn: Turn, top: int) -> np.ndarray:
        q_values = new_q_values()
        q_values_of_turn(turn.root, card_table(self._rules), self._weights, turn.moves, q_values)
        utilities, q_values = np.zeros(ACTIONS), q_values[: len(turn.actions)]
        utilities[turn.actions] = q_values[:, CHANCE] + MARGIN_WEIGHT * q_values[:, MARGIN]
        shortlist = turn.shortlist(utilities[turn.actions], max(_CANDIDATES, top))
        searched = shortlist[: min(_CANDIDATES, np.sum(utilities[shortlist] >= utilities[shortlist[0]] - _HOPELESS))]
        if budget := self._simulations * len(searched) // _CANDIDATES:
            searched[:] = best_first(functools.partial(self._simulate, turn), searched, budget, MARGIN_WEIGHT)
        return shortlist[:top]

    def _simulate(self, turn: Turn, actions: np.ndarray, first: int, last: int) -> np.ndarray:
        outcomes, work = np.zeros((len(actions), last - first, OUTCOMES)), (*workspace(), new_q_values())
        # Deals below 0 are those of a chance. A weaker opponent ranks moves as well, but would flatter that.
        policy = self._weights, weights_in(turn.root), _OWN_CANDIDATES if first < 0 else _OTHERS_CANDIDATES
        _simulate_each(turn.root, card_table(self._rules), policy, actions, (turn.seed, first), work, outcomes)
        return outcomes.sum(axis=1)
