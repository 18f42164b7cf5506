"""Regret in solo games: the expected points that each move gives away against perfect play."""

import functools
from collections.abc import Sequence

import numpy as np

from silvergold_agents.solver import action_values
from silvergold_env import Game, Rules

_MAX_STATES = 20_000_000


@functools.lru_cache(maxsize=2048)
def _first_values(rules: Rules, seed: int) -> np.ndarray:
    """They take most of a deal's time, and are the same for every agent."""
    return action_values(Game(1, rules, seed), _MAX_STATES)


def regrets(rules: Rules, seeds: Sequence[int], actions: np.ndarray) -> np.ndarray:
    """The regret of each of the `actions` (deals, moves) that were played on these deals, and 0 after a game's end."""
    lost = np.zeros(actions.shape)
    for deal, seed in enumerate(seeds):
        game = Game(1, rules, seed)
        for move, action in enumerate(actions[deal]):
            if game.is_over:
                break
            if len(game.legal_actions()) > 1:
                values = action_values(game, _MAX_STATES) if move else _first_values(rules, seed)
                lost[deal, move] = np.nanmax(values) - values[action]
            game.play(action)
    return lost
