"""Monte Carlo search with `heuristic` rollouts."""

import functools

import numpy as np

from silvergold_agents.moves.heuristic_v0 import evaluate_moves, heuristic_move, weights_in
from silvergold_agents.moves.move_list import workspace
from silvergold_agents.outcomes import OUTCOMES
from silvergold_agents.search.lookahead import LookaheadAgent, Turn
from silvergold_agents.search.rollouts import rollouts_by
from silvergold_agents.search.sequential_halving import best_first
from silvergold_env.engine.jit.compiler import kernel, routine, widened
from silvergold_env.engine.state import MAX_CARDS, Record
from silvergold_env.game.lookup_tables import card_table
from silvergold_env.game.rules import Rules, RulesLike
from silvergold_env.io import fields

_MARGIN_WEIGHT = 0.01
_PLAYOUTS_FOR_A_CHANCE = 512


@kernel
def _evaluate(root: np.ndarray, cards: np.ndarray, weights: np.ndarray, moves: np.ndarray) -> None:
    evaluate_moves(root[0], cards[0], weights, moves[0])


@routine
def _choose(game: Record, cards: Record, weights: np.ndarray, work: tuple, estimate: np.ndarray, is_last: bool) -> int:
    return heuristic_move(game, cards, weights, work[1][0])


_roll_out_each = rollouts_by(_choose)


@kernel
def _play_out_each(
    root: np.ndarray,
    cards: np.ndarray,
    weights: np.ndarray,
    actions: np.ndarray,
    deals: tuple,
    work: tuple,
    outcomes: np.ndarray,
) -> None:
    _roll_out_each(root, cards[0], weights, actions, deals, widened(MAX_CARDS), work, outcomes)


def heuristic_values(turn: Turn, rules: Rules) -> np.ndarray:
    """Of each of the turn's actions. On the mover's last turn they are its scores."""
    _evaluate(turn.root, card_table(rules), weights_in(turn.root), turn.moves)
    return turn.moves[0]["value"][: len(turn.actions)]


class SearchAgent(LookaheadAgent):
    """Tries the heuristic's best moves, with `playouts` games played to the end for each decision."""

    def __init__(
        self,
        players: int = 2,
        rules: RulesLike = "standard",
        seed: int | None = 0,
        playouts: int = 5120,
        candidates: int = 16,
    ) -> None:
        self._playouts = fields.whole_number(playouts, "playouts", 1)
        self._candidates = fields.whole_number(candidates, "candidates", 1)
        super().__init__(rules, seed, _PLAYOUTS_FOR_A_CHANCE)

    def _rank(self, turn: Turn, top: int) -> np.ndarray:
        shortlist = turn.shortlist(heuristic_values(turn, self._rules), max(self._candidates, top))
        searched = shortlist[: self._candidates]
        searched[:] = best_first(functools.partial(self._simulate, turn), searched, self._playouts, _MARGIN_WEIGHT)
        return shortlist[:top]

    def _simulate(self, turn: Turn, actions: np.ndarray, first: int, last: int) -> np.ndarray:
        outcomes, cards = np.zeros((len(actions), last - first, OUTCOMES)), card_table(self._rules)
        _play_out_each(turn.root, cards, weights_in(turn.root), actions, (turn.seed, first), workspace(), outcomes)
        return outcomes.sum(axis=1)
