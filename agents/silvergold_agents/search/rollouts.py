"""Rollouts: playing a determinized game on with a fast policy, to estimate the Q-value of its first move.

See Tesauro and Galperin, "On-line Policy Improvement using Monte-Carlo Search" (1996).
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from silvergold_agents.moves.move_list import is_last_move
from silvergold_agents.outcomes import add_outcome
from silvergold_agents.search.determinization import determinize
from silvergold_env.engine.jit.compiler import routine, widened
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


def rollouts_by(choose: Callable[..., int]) -> Callable[..., None]:
    """The compiled rollout loop for one policy. Numba cannot cache a closure, so call it from a kernel.

    `choose(game, cards, policy, work, estimate, is_last)` is a routine that gives the mover's action. If `is_last`, the
    rollout ends there, and it writes that action's Q-values to `estimate`. `work[0]` is an array of one game.
    """

    @routine
    def roll_out_each(
        root: np.ndarray,
        cards: Record,
        policy: Any,
        actions: np.ndarray,
        deals: tuple[Any, int],
        depth: int,
        work: tuple,
        outcomes: np.ndarray,
    ) -> None:
        """Fill `outcomes` (actions, deals, OUTCOMES), which are zeros, with seat 0's after `depth` more of its turns.

        `deals` are their seed and the first one's number.
        """
        game, (seed, first) = work[0][0], deals
        for deal in range(outcomes.shape[1]):
            for index in range(len(actions)):
                determinize(root, seed, first + deal, work[0])
                action, turns, is_last = widened(actions[index]), 0, False
                while not is_last:
                    play_with_common_random_numbers(game, cards, action)
                    if is_over(game):
                        add_outcome(game, widened(0), outcomes[index, deal])
                        break
                    turns += game.to_move == 0
                    is_last = game.to_move == 0 and turns >= depth and not is_last_move(game)
                    action = choose(game, cards, policy, work, outcomes[index, deal], is_last)

    return roll_out_each
