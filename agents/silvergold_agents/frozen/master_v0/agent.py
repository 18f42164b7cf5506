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
from silvergold_agents.moves.move_list import is_last_move, workspace
from silvergold_agents.outcomes import CHANCE, MARGIN, OUTCOMES, add_outcome
from silvergold_agents.search.determinization import determinize
from silvergold_agents.search.lookahead import LookaheadAgent, Turn
from silvergold_agents.search.rollouts import play_with_common_random_numbers
from silvergold_agents.search.sequential_halving import sequential_halving
from silvergold_env.engine.jit.compiler import kernel, routine, widened
from silvergold_env.engine.state import ACTIONS, Record
from silvergold_env.engine.turn import is_over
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
def _roll_out(game: Record, cards: Record, evaluators: tuple, effort: tuple, work: tuple, totals: np.ndarray) -> None:
    """Add seat 0's Q-values after `depth` more of its turns, or the result if the game ends sooner."""
    weights, heuristic = evaluators[0][0], evaluators[1]
    depth, others_candidates = effort
    moves, q_values = work[1][0], work[2]
    while not is_over(game):
        own_turn = game.to_move == 0
        depth -= own_turn
        list_candidates(game, cards, heuristic, _OWN_CANDIDATES if own_turn else others_candidates, moves)
        bootstraps = own_turn and depth <= 0 and not is_last_move(game)
        if moves.count > 1 or bootstraps:
            write_q_values(game, cards, weights, moves, q_values)
        best = greedy_index(moves, q_values)
        if bootstraps:
            for index in range(OUTCOMES):
                totals[index] += q_values[best, index]
            return
        play_with_common_random_numbers(game, cards, widened(moves.action[best]))
    add_outcome(game, widened(0), totals)


@kernel
def _simulate_each(
    root: np.ndarray,
    cards: np.ndarray,
    evaluators: tuple,
    actions: np.ndarray,
    deals: tuple[Any, int, int],
    effort: tuple[int, int],
    work: tuple,
    totals: np.ndarray,
) -> None:
    seed, first, last = deals
    for deal in range(first, last):
        for index in range(len(actions)):
            determinize(root, seed, deal, work[0])
            play_with_common_random_numbers(work[0][0], cards[0], actions[index])
            _roll_out(work[0][0], cards[0], evaluators, effort, work, totals[index])


@kernel
def q_values_of_turn(
    root: np.ndarray, cards: np.ndarray, weights: np.ndarray, moves: np.ndarray, q_values: np.ndarray
) -> None:
    write_q_values(root[0], cards[0], weights[0], moves[0], q_values)


class MasterAgent(LookaheadAgent):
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
            searched[:] = sequential_halving(functools.partial(self._simulate, turn), searched, budget, MARGIN_WEIGHT)
        return shortlist[:top]

    def _simulate(self, turn: Turn, actions: np.ndarray, first: int, last: int) -> np.ndarray:
        totals, work = np.zeros((len(actions), OUTCOMES)), (*workspace(), new_q_values())
        # Deals below 0 are those of a chance. A weaker opponent ranks moves as well, but would flatter that.
        others_candidates = _OWN_CANDIDATES if first < 0 else _OTHERS_CANDIDATES
        _simulate_each(
            turn.root,
            card_table(self._rules),
            (self._weights, weights_in(turn.root)),
            actions,
            (turn.seed, first, last),
            (_DEPTH, others_candidates),
            work,
            totals,
        )
        return totals
