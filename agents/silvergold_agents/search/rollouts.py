"""Rollouts: playing a determinized game on with a fast policy, to estimate the Q-value of its first move.

See Tesauro and Galperin, "On-line Policy Improvement using Monte-Carlo Search" (1996).
"""

from typing import Any

import numpy as np

from silvergold_agents.moves.heuristic_v0 import heuristic_move
from silvergold_agents.outcomes import add_outcome
from silvergold_agents.search.determinization import determinize
from silvergold_env.engine.jit.compiler import kernel, routine, widened
from silvergold_env.engine.state import Record
from silvergold_env.engine.turn import (
    cards_drawn_by,
    is_over,
    play,
)


@routine
def play_with_common_random_numbers(game: Record, cards: Record, action: int) -> None:
    """Play, with earned cards taken from the bottom of the determinized deck.

    The deck is shuffled, so that changes no odds. But whichever move is being tried, the same cards are then drawn
    on the same turns, and luck cancels out of the comparison.
    """
    for _ in range(cards_drawn_by(game, cards, action)):
        bottom = game.deck[0]
        for place in range(1, game.deck_size):
            game.deck[place - 1] = game.deck[place]
        game.deck[game.deck_size - 1] = bottom
    play(game, cards, action)


@kernel
def roll_out_with_heuristic(
    root: np.ndarray,
    cards: np.ndarray,
    weights: np.ndarray,
    actions: np.ndarray,
    deals: tuple[Any, int, int],
    work: tuple,
    totals: np.ndarray,
) -> None:
    """Add each action's outcomes on the deals (seed, first, last), with the heuristic in every seat."""
    (game, moves), (seed, first, last) = work, deals
    for deal in range(first, last):
        for index in range(len(actions)):
            determinize(root, seed, deal, game)
            play_with_common_random_numbers(game[0], cards[0], actions[index])
            while not is_over(game[0]):
                play_with_common_random_numbers(game[0], cards[0], heuristic_move(game[0], cards[0], weights, moves[0]))
            add_outcome(game[0], widened(0), totals[index])
