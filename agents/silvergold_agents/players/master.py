"""Search with the value network: it plays a few turns on in imagined games, and then judges."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from silvergold_agents.features.move_list import is_last_move, workspace
from silvergold_agents.networks.afterstate import (
    MARGIN_WEIGHT,
    list_candidates,
    most_promising,
    new_prospects,
    pack_weights,
    value_moves,
)
from silvergold_agents.players.heuristic import weights_for
from silvergold_agents.search.lookahead import (
    CHANCE,
    MARGIN,
    PROSPECTS,
    LookaheadAgent,
    Turn,
    add_result,
    imagine,
    play_in_step,
)
from silvergold_env.engine.jit.compiler import kernel, routine, widened
from silvergold_env.engine.state import ACTIONS, Record
from silvergold_env.engine.turn import is_over
from silvergold_env.game.lookup_tables import card_table
from silvergold_env.game.rules import RulesLike
from silvergold_env.io import fields

# How many of the heuristic's best moves the network judges inside a simulation.
_OWN_CANDIDATES, _OTHERS_CANDIDATES = 8, 3
_CANDIDATES = 8  # moves that are searched
_DEPTH = 4  # own turns in an imagined game
_DEALS_FOR_A_CHANCE = 96
_HOPELESS = 0.15  # a move that the network puts this far behind the best is not searched


@routine
def _play_on(game: Record, cards: Record, brains: tuple, effort: tuple, work: tuple, totals: np.ndarray) -> None:
    """Add seat 0's prospects after `depth` more of its turns, or the result if the game ends sooner."""
    weights, heuristic = brains[0][0], brains[1]
    depth, others_candidates = effort
    moves, prospects = work[1][0], work[2]
    while not is_over(game):
        own_turn = game.to_move == 0
        depth -= own_turn
        list_candidates(game, cards, heuristic, _OWN_CANDIDATES if own_turn else others_candidates, moves)
        judges = own_turn and depth <= 0 and not is_last_move(game)
        if moves.count > 1 or judges:
            value_moves(game, cards, weights, moves, prospects)
        best = most_promising(moves, prospects)
        if judges:
            for index in range(PROSPECTS):
                totals[index] += prospects[best, index]
            return
        play_in_step(game, cards, widened(moves.action[best]))
    add_result(game, widened(0), totals)


@kernel
def _simulate_each(
    root: np.ndarray,
    cards: np.ndarray,
    brains: tuple,
    actions: np.ndarray,
    deals: tuple[Any, int, int],
    effort: tuple[int, int],
    work: tuple,
    totals: np.ndarray,
) -> None:
    seed, first, last = deals
    for deal in range(first, last):
        for index in range(len(actions)):
            imagine(root, seed, deal, work[0])
            play_in_step(work[0][0], cards[0], actions[index])
            _play_on(work[0][0], cards[0], brains, effort, work, totals[index])


@kernel
def value_turn(
    root: np.ndarray, cards: np.ndarray, weights: np.ndarray, moves: np.ndarray, prospects: np.ndarray
) -> None:
    value_moves(root[0], cards[0], weights[0], moves[0], prospects)


class MasterAgent(LookaheadAgent):
    """Tries the network's best moves in up to `simulations` imagined games."""

    def __init__(
        self,
        weights: Mapping[str, np.ndarray],
        rules: RulesLike = "standard",
        seed: int | None = 0,
        simulations: int = 2048,
    ) -> None:
        super().__init__(rules, seed, _DEALS_FOR_A_CHANCE)
        self._brains = pack_weights(weights), weights_for(self._rules)
        self._simulations = fields.whole_number(simulations, "simulations")

    def _rank(self, turn: Turn, top: int) -> np.ndarray:
        prospects = new_prospects()
        value_turn(turn.root, card_table(self._rules), self._brains[0], turn.moves, prospects)
        merits, prospects = np.zeros(ACTIONS), prospects[: len(turn.actions)]
        merits[turn.actions] = prospects[:, CHANCE] + MARGIN_WEIGHT * prospects[:, MARGIN]
        shortlist = turn.shortlist(merits[turn.actions], max(_CANDIDATES, top))
        searched = shortlist[: min(_CANDIDATES, np.sum(merits[shortlist] >= merits[shortlist[0]] - _HOPELESS))]
        if budget := self._simulations * len(searched) // _CANDIDATES:
            searched[:] = self._halve(turn, searched, budget, MARGIN_WEIGHT)
        return shortlist[:top]

    def _simulate(self, turn: Turn, actions: np.ndarray, first: int, last: int) -> np.ndarray:
        totals, work = np.zeros((len(actions), PROSPECTS)), (*workspace(), new_prospects())
        # Deals below 0 are those of a chance. A weaker opponent ranks moves as well, but would flatter that.
        others_candidates = _OWN_CANDIDATES if first < 0 else _OTHERS_CANDIDATES
        _simulate_each(
            turn.root,
            card_table(self._rules),
            self._brains,
            actions,
            (turn.seed, first, last),
            (_DEPTH, others_candidates),
            work,
            totals,
        )
        return totals
