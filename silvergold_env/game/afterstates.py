"""Afterstates: the planes after each move, for learners that value positions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from silvergold_env.engine.kernels.afterstates import ILLEGAL, read_games, write_afterstates
from silvergold_env.engine.state import GAME
from silvergold_env.game.game import Game
from silvergold_env.game.lookup_tables import card_table
from silvergold_env.game.rules import Rules, RulesLike
from silvergold_env.game.turn_reader import reader_for


class Afterstates(NamedTuple):
    """A row for each of m moves, in order of game and then of action.

    Attributes:
        games: int64 (m,): the row of the observation that the move belongs to.
        actions: int64 (m,): the move.
        observations: int8 (m, planes, 8, 8): what the mover knows after it.
        score_changes: int32 (m,): what it adds to the mover's score.
        done: bool (m,): whether it ends the game.
    """

    games: np.ndarray
    actions: np.ndarray
    observations: np.ndarray
    score_changes: np.ndarray
    done: np.ndarray


def afterstates(observations: ArrayLike, masks: ArrayLike, rules: RulesLike = "standard") -> Afterstates:
    """What the mover knows after each move that a mask allows, before it sees any new card.

    It reads only observations, so no hidden card can show. The planes are those that the mover, still in seat 0,
    observes once the move is really played, except for the cards that the deck then gives:

    - There is no drawn card: its plane is empty and its `slot_card` is 0. The next turn's card is still counted in
      `deck_size` and `unseen`. So only `done` tells whether the game is over.
    - An earned card is counted in the mover's `hand_size`, and no longer in `deck_size`. It has no name yet: its
      slot looks empty, and it is still among the `unseen`.

    `to_move` is the next mover: 1, or 0 in a solo game and when the game is over. `finisher` is 1 if this move has
    made the mover the first to complete every goal.

    Args:
        observations: The movers' planes in n games, (n, planes, 8, 8), unscaled.
        masks: (n, 2049). A mask may allow fewer moves than are legal, or none, but no illegal one.
        rules: Only their version and shapes of cards count, since an observation shows the rest.
    """
    rules = Rules.load(rules)
    reader, cards = reader_for(rules, movers_only=True), card_table(rules)
    observations, masks = reader(observations, masks)
    games, shown, moves = np.zeros(len(masks), GAME), np.empty_like(observations), np.empty(len(masks), np.int64)
    read_games(observations, masks, cards, games, shown, moves)
    if not np.array_equal(shown, observations):
        row = (shown != observations).any(axis=(1, 2, 3)).argmax()
        raise ValueError(f"observation {row} is not that of a turn: pass the planes as the environment gives them")
    if (moves == ILLEGAL).any():
        row = moves.argmin()
        game = Game._of(games[row : row + 1], rules, None)
        action = int(np.setdiff1d(np.flatnonzero(masks[row]), game.legal_actions())[0])
        raise ValueError(f"mask {row} does not belong to observation {row}: {game._refusal(action)}")
    size, shape = int(moves.sum()), observations.shape[1:]
    after = Afterstates(
        games=np.empty(size, np.int64),
        actions=np.empty(size, np.int64),
        observations=np.empty((size, *shape), np.int8),
        score_changes=np.empty(size, np.int32),
        done=np.empty(size, np.bool),
    )
    write_afterstates(games, masks, cards, reader.plane_names[shape].index("seat_0/seat_table"), tuple(after))
    return after
