"""The moves that are worth valuing by version 1 of the afterstate network: the heuristic's best few."""

from typing import NamedTuple

import numpy as np

from silvergold_agents.interface import refuse_empty_masks
from silvergold_agents.moves.heuristic_v0 import WEIGHTS_BY_RULES, evaluate_moves
from silvergold_agents.moves.move_list import drop_empty_seats, is_last_move, keep_best, read_turn, workspace
from silvergold_env.engine.jit.compiler import kernel
from silvergold_env.engine.state import ACTIONS, COVER, GAME, MAX_PLAYERS, RESERVE
from silvergold_env.game.lookup_tables import card_table
from silvergold_env.game.rules import Rules
from silvergold_env.game.turn_reader import read_turns

_CANDIDATES = 24
_LEFT_OUT = -1e4  # a logit

# By players, goal rule and hand rule. The heuristic saves its cards even where the deck runs out long before the land
# does, so those tables have weights of their own, from a softmax regression on the network's choices.
_WEIGHTS = np.repeat(WEIGHTS_BY_RULES[None], MAX_PLAYERS + 1, axis=0)
_WEIGHTS[4, COVER] = _WEIGHTS[3, COVER, RESERVE] = -11, 200, 35, -110, 75, -10, 40, -35, 75, 110, -55


def shortlist_weights(game: np.ndarray) -> np.ndarray:
    """The heuristic's weights for a game or a setup, which is an array of one record."""
    return _WEIGHTS[game["players"][0], game["goal_rule"][0], game["hand_rule"][0]]


class Shortlists(NamedTuple):
    """The candidates of n turns, game by game in ascending order of action."""

    games: np.ndarray  # (n,) records
    first_move: np.ndarray  # (n + 1,)
    game_of_move: np.ndarray
    actions: np.ndarray
    logits: np.ndarray  # (n, 2049): far below any network's, in the heuristic's order; minus infinity if forbidden


@kernel
def _shortlist(turns: tuple, cards: np.ndarray, weights: np.ndarray, lists: np.ndarray, out: tuple) -> None:
    (observations, masks), (games, logits, is_candidate), moves = turns, out, lists[0]
    for index in range(len(masks)):
        game = games[index]
        read_turn(observations[index], masks[index], cards[0], game, moves)
        drop_empty_seats(game)
        evaluate_moves(game, cards[0], weights[game.players, game.goal_rule, game.hand_rule], moves)
        for move in range(moves.count):
            logits[index, moves.action[move]] = _LEFT_OUT + moves.value[move] / 100
        keep_best(moves, 1 if is_last_move(game) else _CANDIDATES)
        for move in range(moves.count):
            is_candidate[index, moves.action[move]] = True


def shortlists(observations: np.ndarray, masks: np.ndarray, rules: Rules) -> Shortlists:
    """On the mover's last turn, the only candidate is a move of the highest score."""
    turns = read_turns(observations, masks, rules)
    games, logits = np.zeros(len(turns[1]), GAME), np.full(turns[1].shape, -np.inf, np.float32)
    is_candidate = np.zeros(logits.shape, bool)
    _shortlist(turns, card_table(rules), _WEIGHTS, workspace()[1], (games, logits, is_candidate))
    game_of_move, actions = np.divmod(np.flatnonzero(is_candidate), ACTIONS)
    first_move = np.searchsorted(game_of_move, np.arange(len(games) + 1))
    refuse_empty_masks(np.diff(first_move))
    return Shortlists(games, first_move, game_of_move, actions, logits)
