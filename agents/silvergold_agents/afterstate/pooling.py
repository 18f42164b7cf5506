"""The compiled part of a gradient step: from games to keys, and from keys to an island's vector and back.

It stores no vector for each cell and goal, and is many times faster than the same in torch.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from silvergold_agents.afterstate.inputs.versions import Inputs, write_afterstate, write_rival
from silvergold_agents.afterstate.layers import (
    CONTEXT_FLOATS,
    POOL_SCALE,
    cell_vector,
    goal_vector,
    pool_island,
    write_contexts,
)
from silvergold_agents.moves.move_list import list_given_moves, workspace
from silvergold_env.engine.bits import CELLS
from silvergold_env.engine.jit.compiler import inlined, kernel, widened
from silvergold_env.engine.jit.memory import aligned_zeros, scratch
from silvergold_env.engine.jit.simd_floats import WIDTH, Float32x32, filled, load, store, where_positive
from silvergold_env.engine.state import MAX_GOALS
from silvergold_env.game.rules import Rules

_CELL_FLOATS = CELLS * WIDTH


class Keys(NamedTuple):
    """Of m moves in n games."""

    islands: np.ndarray  # (m + n,): the mover's after each move, and then each game's rival's
    game_keys: np.ndarray  # (m, game keys)
    has_rival: np.ndarray  # (n,)
    first_move: np.ndarray  # (n + 1,)


@kernel
def _write_keys(games: np.ndarray, actions: np.ndarray, tables: np.ndarray, work: tuple, keys: tuple) -> None:
    (islands, game_keys, has_rival, first_move), turn, moves = keys, work[0][0], work[1][0]
    for index in range(len(games)):
        game, first = games[index], first_move[index]
        list_given_moves(game, tables[0].cards[0], actions[first : first_move[index + 1]], moves)
        has_rival[index] = write_rival(tables[0], game, turn, islands[len(actions) + index])
        for move in range(moves.count):
            write_afterstate(tables[0], game, turn, moves, move, islands[first + move], game_keys[first + move])
        if not has_rival[index]:  # any island will do, since it is multiplied by 0
            islands[len(actions) + index] = islands[first]


def keys_of(games: np.ndarray, actions: np.ndarray, first_move: np.ndarray, inputs: Inputs, rules: Rules) -> Keys:
    """`actions` are listed game by game, from each one's `first_move` on. `rules` give only the cards' shapes."""
    keys = Keys(
        np.empty(len(actions) + len(games), inputs.island),
        np.empty((len(actions), inputs.game_keys), np.int32),
        np.empty(len(games), np.float32),
        first_move,
    )
    work = np.zeros(1, inputs.turn), workspace()[1]
    _write_keys(games, actions.astype(np.int64), inputs.tables(rules), work, tuple(keys))
    return keys


@kernel
def _pool_islands(tables: tuple, islands: np.ndarray, pooled: np.ndarray) -> None:
    for index in range(len(islands)):
        pool_island(tables[0], tables[1], tables[2], islands[index], pooled[index])


@inlined
def _add_to_row(table: np.ndarray, key: Any, amount: Float32x32) -> None:
    store(table, widened(key) * WIDTH, load(table, widened(key) * WIDTH) + amount)


@kernel
def _pool_islands_back(tables: tuple, islands: np.ndarray, by_pooled: np.ndarray, gradients: tuple) -> None:
    (cells, gates, goals), (by_cells, by_gates, by_goals) = tables, gradients
    vectors = scratch(_CELL_FLOATS, np.float32)
    contexts, by_contexts = scratch(CONTEXT_FLOATS, np.float32), scratch(CONTEXT_FLOATS, np.float32)
    for index in range(len(islands)):
        island = islands[index]
        by_all_goals = load(by_pooled[index], 0) * filled(POOL_SCALE)
        by_all_cells = load(by_pooled[index], WIDTH) * filled(POOL_SCALE)
        write_contexts(cells, island, contexts)
        for context in range(island.contexts):
            store(by_contexts, context * WIDTH, filled(0.0))
        for group in range(MAX_GOALS + 1):
            by_cell, summed = by_all_cells, filled(0.0)
            for cell in range(island.first_cell[group], island.first_cell[group + 1]):
                store(vectors, cell * WIDTH, cell_vector(cells, island, contexts, cell))
                summed += load(vectors, cell * WIDTH)
            if group < MAX_GOALS:
                by_goal = where_positive(goal_vector(gates, goals, island, group, summed), by_all_goals)
                _add_to_row(by_gates, island.gate_keys[group], by_goal * summed)
                for place in range(island.goal_keys.shape[1]):
                    _add_to_row(by_goals, island.goal_keys[group, place], by_goal)
                by_cell += by_goal * load(gates, widened(island.gate_keys[group]) * WIDTH)
            for cell in range(island.first_cell[group], island.first_cell[group + 1]):
                by_rows = where_positive(load(vectors, cell * WIDTH), by_cell)
                for place in range(island.cell_keys.shape[1]):
                    _add_to_row(by_cells, island.cell_keys[cell, place], by_rows)
                _add_to_row(by_contexts, island.context_of_cell[cell], by_rows)
        for context in range(island.contexts - 1, -1, -1):  # the others pass theirs on to the first
            by_rows = load(by_contexts, context * WIDTH)
            for place in range(island.first_context_key[context], island.first_context_key[context + 1]):
                _add_to_row(by_cells, island.context_keys[place], by_rows)
            _add_to_row(by_contexts, 0, by_rows)


class PoolIslands(torch.autograd.Function):
    """`pool_island` with its gradient."""

    @staticmethod
    def forward(context: Any, islands: np.ndarray, *tables: Tensor) -> Tensor:
        context.tables, context.islands = tuple(table.detach().numpy() for table in tables), islands
        pooled = torch.empty(len(islands), 2 * WIDTH + islands["dense"].shape[1])
        _pool_islands(context.tables, context.islands, pooled.numpy())
        return pooled

    @staticmethod
    def backward(context: Any, by_pooled: Tensor) -> tuple[Tensor | None, ...]:
        gradients = tuple(aligned_zeros(table.shape, np.float32) for table in context.tables)
        _pool_islands_back(context.tables, context.islands, by_pooled.contiguous().numpy(), gradients)
        return None, *map(torch.from_numpy, gradients)
