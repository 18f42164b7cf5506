"""Monte Carlo search with `heuristic` playouts."""

from typing import Any

import numpy as np

from silvergold_agents.features.move_list import workspace
from silvergold_agents.players.heuristic import heuristic_move, judge_moves, weights_for
from silvergold_agents.search.lookahead import PROSPECTS, LookaheadAgent, Turn, add_result, imagine, play_in_step
from silvergold_env.engine.jit.compiler import kernel, widened
from silvergold_env.engine.turn import is_over
from silvergold_env.game.lookup_tables import card_table
from silvergold_env.game.rules import RulesLike
from silvergold_env.io import fields

_MARGIN_WEIGHT = 0.01
_PLAYOUTS_FOR_A_CHANCE = 512


@kernel
def _judge(root: np.ndarray, cards: np.ndarray, weights: np.ndarray, moves: np.ndarray) -> None:
    judge_moves(root[0], cards[0], weights, moves[0])


@kernel
def _play_out_each(
    root: np.ndarray,
    cards: np.ndarray,
    weights: np.ndarray,
    actions: np.ndarray,
    seed: Any,
    first: int,
    last: int,
    work: tuple,
    totals: np.ndarray,
) -> None:
    game, moves = work
    for deal in range(first, last):
        for index in range(len(actions)):
            imagine(root, seed, deal, game)
            play_in_step(game[0], cards[0], actions[index])
            while not is_over(game[0]):
                play_in_step(game[0], cards[0], heuristic_move(game[0], cards[0], weights, moves[0]))
            add_result(game[0], widened(0), totals[index])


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
        self._weights = weights_for(self._rules)

    def _rank(self, turn: Turn, top: int) -> np.ndarray:
        _judge(turn.root, card_table(self._rules), self._weights, turn.moves)
        shortlist = turn.shortlist(turn.moves[0]["worth"][: len(turn.actions)], max(self._candidates, top))
        searched = shortlist[: self._candidates]
        searched[:] = self._halve(turn, searched, self._playouts, _MARGIN_WEIGHT)
        return shortlist[:top]

    def _simulate(self, turn: Turn, actions: np.ndarray, first: int, last: int) -> np.ndarray:
        totals, cards = np.zeros((len(actions), PROSPECTS)), card_table(self._rules)
        _play_out_each(turn.root, cards, self._weights, actions, turn.seed, first, last, workspace(), totals)
        return totals
