"""The value of each move of a solo game."""

import numpy as np

from silvergold_agents.solver import expectimax, transpositions
from silvergold_env import ACTIONS, Game
from silvergold_env.game.lookup_tables import card_table
from silvergold_env.io import fields

DEFAULT_MAX_STATES = 1_000_000
_MOST_STATES = 20_000_000  # their table takes 1.2 GB, and the one before it 0.3 GB
_FEWEST_STATES, _GROWTH = 4096, 4


class TooManyStatesError(ValueError):
    """A position needs more states than the solver may search."""


def read_max_states(max_states: int) -> int:
    return fields.whole_number(max_states, "max_states", 1, _MOST_STATES)


def action_values(game: Game, max_states: int = DEFAULT_MAX_STATES) -> np.ndarray:
    """The expected final score of a solo game after each legal action, and best play from then on.

    The solver reads only the player's observation, so the order of the deck makes no difference.

    Args:
        game: A game of one player, under any rules. It is not changed.
        max_states: How many states may be searched, 20,000,000 at most. Each takes a few microseconds and 75 bytes.

    Returns:
        float64 (2049,), with NaN for each illegal action. Once the game is over, all are NaN.

    Raises:
        TooManyStatesError: The position needs more than `max_states`.
    """
    if not isinstance(game, Game):
        raise ValueError(f"game must be a Game, not {fields.quote(game)}")
    if game.players != 1:
        raise ValueError(f"the solver takes solo games, and this one has {game.players} players")
    max_states = read_max_states(max_states)
    planes, actions, cards = game.observe(0), np.array(game.legal_actions(), np.int64), card_table(game.rules)
    values, work = np.full(ACTIONS, np.nan), np.empty(1, expectimax.SEARCH)
    table, searched = transpositions.new_table(0), 0
    for states in _growing_limits(max_states):
        smaller, table = table, transpositions.new_table(states)
        transpositions.rehash(smaller, table)
        del smaller
        work["states_left"], searched = states - searched, states
        if expectimax.solve(planes, actions, cards, table, work, values):
            return values
    del table  # or the traceback would keep it alive
    raise TooManyStatesError(
        f"solving this position takes more than {max_states:,} states: "
        f"ask later in the game, use less land or a smaller deck, or raise max_states (up to {_MOST_STATES:,})"
    )


def _growing_limits(max_states: int) -> list[int]:
    """Clearing a large table takes longer than solving a small game, so the search goes on in ever larger ones."""
    limits = [max_states]
    while limits[-1] // _GROWTH >= _FEWEST_STATES:
        limits.append(limits[-1] // _GROWTH)
    return limits[::-1]
