"""Moves as inputs for the afterstate network in torch."""

from typing import Any, NamedTuple

import numpy as np

from silvergold_agents.afterstate.inputs.afterstate_v0 import GAME_KEYS, write_game_keys
from silvergold_agents.afterstate.inputs.afterstate_v1 import (
    FEATURES,
    ISLAND_KEYS,
    features_after_moves,
    features_of_rival,
    write_island,
)
from silvergold_agents.afterstate.inputs.clean_placements_v1 import shape_table
from silvergold_agents.moves.move_list import list_given_moves, workspace
from silvergold_env.engine.bits import EMPTY
from silvergold_env.engine.jit.compiler import kernel, widened
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.engine.jit.simd import LANES
from silvergold_env.engine.state import NOBODY
from silvergold_env.game.rules import Rules


class AfterstateInputs(NamedTuple):
    """The keys of m moves in n games."""

    islands: np.ndarray  # (m + n,): the mover's after each move, and then each game's strongest rival's
    game_keys: np.ndarray  # (m, GAME_KEYS)
    has_rival: np.ndarray  # (n,)
    first_move: np.ndarray  # (n + 1,)


@kernel
def _write_inputs(games: np.ndarray, actions: np.ndarray, tables: np.ndarray, lists: np.ndarray, inputs: Any) -> None:
    islands, game_keys, has_rival, first_move = inputs
    shapes, moves = tables[0], lists[0]
    own, rivals = scratch(1, FEATURES)[0], scratch(1, FEATURES)[0]
    for index in range(len(games)):
        game, first = games[index], first_move[index]
        list_given_moves(game, shapes.cards[0], actions[first : first_move[index + 1]], moves)
        rival = features_of_rival(game, shapes, rivals)
        for move in range(moves.count):
            lane = move % LANES
            if lane == 0:
                features_after_moves(game, shapes, moves, move, own)
            write_island(game, widened(game.to_move), shapes, moves.cells[move], own, lane, islands[first + move])
            write_game_keys(game, own.v0[0], lane, rival, rivals.v0[0], game_keys[first + move])
        has_rival[index] = rival != NOBODY
        if rival == NOBODY:  # any island will do, since it is multiplied by 0
            islands[len(actions) + index] = islands[0]
        else:
            write_island(game, rival, shapes, EMPTY, rivals, widened(0), islands[len(actions) + index])


def encode(games: np.ndarray, actions: np.ndarray, first_move: np.ndarray, rules: Rules) -> AfterstateInputs:
    """`actions` are listed game by game, from each one's `first_move` on. `rules` give only the cards' shapes."""
    inputs = AfterstateInputs(
        np.empty(len(actions) + len(games), ISLAND_KEYS),
        np.empty((len(actions), GAME_KEYS), np.int32),
        np.empty(len(games), np.float32),
        first_move,
    )
    _write_inputs(games, actions.astype(np.int64), shape_table(rules), workspace()[1], tuple(inputs))
    return inputs
