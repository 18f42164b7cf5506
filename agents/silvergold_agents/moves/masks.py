"""Masks from observations."""

import numpy as np

from silvergold_agents.moves.move_list import workspace
from silvergold_env.engine.jit.compiler import kernel
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.engine.masks import write_mask
from silvergold_env.engine.observation.versions import read_observation
from silvergold_env.engine.state import (
    ACTIONS,
    NO_CARD,
    POSES,
    STRIKE,
)
from silvergold_env.engine.turn import find_moves
from silvergold_env.game.lookup_tables import card_table
from silvergold_env.game.rules import Rules
from silvergold_env.game.turn_reader import reader_for


@kernel
def _write_masks(observations: np.ndarray, cards: np.ndarray, game: np.ndarray, masks: np.ndarray) -> None:
    positions = scratch(POSES, np.uint64)
    for index in range(len(masks)):
        read_observation(observations[index], cards[0], game[0])
        game[0].to_move = 0
        write_mask(positions, find_moves(game[0], cards[0], positions), masks[index])
        masks[index, STRIKE] |= game[0].drawn == NO_CARD


def masks_of(observations: np.ndarray, rules: Rules) -> np.ndarray:
    """The observer's legal moves, for callers that have no mask; only the strike if the game is over."""
    observations = reader_for(rules).observations(observations)
    masks = np.empty((len(observations), ACTIONS), np.int8)
    _write_masks(observations, card_table(rules), workspace()[0], masks)
    return masks
