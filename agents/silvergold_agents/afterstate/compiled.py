"""The value network on the features `afterstate-v1`, compiled. `network` has its twin for training.

It has the layers that `layers` describes. Besides having more keys, each cell is told the hand and the
stage of the game.
"""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from silvergold_agents.afterstate import layers
from silvergold_agents.afterstate.inputs import afterstate_v0, afterstate_v1
from silvergold_agents.afterstate.inputs.afterstate_v0 import GAME_KEYS, write_game_keys
from silvergold_agents.afterstate.inputs.afterstate_v1 import (
    FEATURES,
    ISLAND_KEYS,
    features_after_moves,
    features_of_rival,
    write_island,
)
from silvergold_agents.afterstate.layers import HIDDEN, POOL_SCALE, add_layer, second_layer, write_outputs
from silvergold_agents.moves.move_list import list_given_moves
from silvergold_agents.outcomes import CHANCE, MARGIN
from silvergold_env.engine.bits import EMPTY
from silvergold_env.engine.jit.compiler import inlined, kernel, routine, widened
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.engine.jit.simd import LANES
from silvergold_env.engine.jit.simd_floats import WIDTH, Float32x32, filled, load, relu, store
from silvergold_env.engine.state import MAX_GOALS, NOBODY, Record

ISLAND = layers.ISLAND + afterstate_v1.DENSE_FEATURES
_MARGIN_WEIGHT, _SOLO_WEIGHT = 0.01, 0.04  # a point, in chances of winning

WEIGHT_SHAPES = layers.WEIGHT_SHAPES | {
    "cells": (afterstate_v1.CELL_ROWS, WIDTH),
    "goals": (afterstate_v1.GOAL_ROWS, WIDTH),
    "own": (ISLAND, HIDDEN),
    "rival": (ISLAND, HIDDEN),
}
WEIGHTS = np.dtype([(name, "f4", shape) for name, shape in WEIGHT_SHAPES.items()])
pack_weights = functools.partial(layers.pack_weights, layout=WEIGHTS)


def widen(weights: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """A network of either version as one of version 1 that gives the same values."""
    return {
        name: np.concatenate([weights[name], np.zeros((rows - len(weights[name]), *others), np.float32)])
        for name, (rows, *others) in WEIGHT_SHAPES.items()
    }


@inlined
def _add_rows(rows: Float32x32, table: np.ndarray, keys: np.ndarray, count: int) -> Float32x32:
    for index in range(count):
        rows += load(table, widened(keys[index]) * WIDTH)
    return rows


@inlined
def context_of(cells: np.ndarray, island: Record) -> Float32x32:
    return _add_rows(filled(0.0), cells, island.context_keys, afterstate_v1.CONTEXT_KEYS)


@inlined
def cell_vector(cells: np.ndarray, island: Record, context: Float32x32, cell: int) -> Float32x32:
    rows = _add_rows(context, cells, island.v0[0].cell_keys[cell], afterstate_v0.CELL_KEYS)
    return relu(_add_rows(rows, cells, island.cell_keys[cell], afterstate_v1.CELL_KEYS))


@inlined
def sum_cells(cells: np.ndarray, island: Record, context: Float32x32, group: int) -> Float32x32:
    summed = filled(0.0)
    for cell in range(island.v0[0].first_cell[group], island.v0[0].first_cell[group + 1]):
        summed += cell_vector(cells, island, context, cell)
    return summed


@inlined
def goal_vector(gates: np.ndarray, goals: np.ndarray, island: Record, goal: int, cells: Float32x32) -> Float32x32:
    keys = island.v0[0].goal_keys[goal]
    rows = cells * load(gates, widened(keys[0]) * WIDTH) + load(goals, widened(island.goal_keys[goal]) * WIDTH)
    return relu(_add_rows(rows, goals, keys, afterstate_v0.GOAL_KEYS))


@routine
def pool_island(cells: np.ndarray, gates: np.ndarray, goals: np.ndarray, island: Record, pooled: np.ndarray) -> None:
    context = context_of(cells, island)
    all_cells, all_goals = sum_cells(cells, island, context, widened(MAX_GOALS)), filled(0.0)
    for goal in range(MAX_GOALS):
        summed = sum_cells(cells, island, context, goal)
        all_cells += summed
        all_goals += goal_vector(gates, goals, island, goal, summed)
    store(pooled, 0, all_goals * filled(POOL_SCALE))
    store(pooled, WIDTH, all_cells * filled(POOL_SCALE))
    for start in range(0, afterstate_v0.DENSE_FEATURES, WIDTH):
        store(pooled, 2 * WIDTH + start, load(island.v0[0].dense, start))
    store(pooled, layers.ISLAND, load(island.dense, 0))


@routine
def _add_island(sums: tuple, weights: Record, layer: np.ndarray, island: Record) -> tuple:
    pooled = scratch(ISLAND, np.float32)
    pool_island(weights.cells, weights.gates, weights.goals, island, pooled)
    return add_layer(sums, layer, pooled)


@routine
def write_q_values(game: Record, shapes: Record, weights: Record, moves: Record, q_values: np.ndarray) -> None:
    """The Q-values of each move of a list."""
    own, rivals = scratch(1, FEATURES)[0], scratch(1, FEATURES)[0]
    island, game_keys = scratch(1, ISLAND_KEYS)[0], scratch(GAME_KEYS, np.int32)
    shared = filled(0.0), filled(0.0), filled(0.0), filled(0.0)
    rival = features_of_rival(game, shapes, rivals)
    if rival != NOBODY:
        write_island(game, rival, shapes, EMPTY, rivals, widened(0), island)
        shared = _add_island(shared, weights, weights.rival, island)
    for move in range(moves.count):
        lane = move % LANES
        if lane == 0:
            features_after_moves(game, shapes, moves, move, own)
        write_island(game, widened(game.to_move), shapes, moves.cells[move], own, lane, island)
        write_game_keys(game, own.v0[0], lane, rival, rivals.v0[0], game_keys)
        sums = _add_island(shared, weights, weights.own, island)
        write_outputs(second_layer(sums, weights, game_keys), weights, q_values[move])


@kernel
def write_q_values_of_turns(
    games: np.ndarray, moves: tuple, shapes: np.ndarray, weights: np.ndarray, lists: np.ndarray, q_values: np.ndarray
) -> None:
    """`moves` are the actions of all the games, and where each game's begin."""
    actions, first_move = moves
    for index in range(len(games)):
        first = first_move[index]
        list_given_moves(games[index], shapes[0].cards[0], actions[first : first_move[index + 1]], lists[0])
        write_q_values(games[index], shapes[0], weights[0], lists[0], q_values[first:])


def utility_weights(players: Any) -> tuple[Any, Any]:
    """What a chance and a point of margin are worth to a player. Alone, only the score counts."""
    alone = players == 1
    return 1.0 - alone, _MARGIN_WEIGHT + (_SOLO_WEIGHT - _MARGIN_WEIGHT) * alone


def utilities_of(players: Any, outcomes: np.ndarray) -> np.ndarray:
    """(..., OUTCOMES) -> (...)"""
    per_chance, per_point = utility_weights(players)
    return per_chance * outcomes[..., CHANCE] + per_point * outcomes[..., MARGIN]


_utility_weights = routine(utility_weights)


@routine
def utility(game: Record, q_values: np.ndarray) -> float:
    per_chance, per_point = _utility_weights(game.players)
    return per_chance * q_values[CHANCE] + per_point * q_values[MARGIN]


@routine
def greedy_index(game: Record, q_values: np.ndarray, count: int) -> int:
    """The best of the first `count` moves."""
    best = 0
    for move in range(1, count):
        if utility(game, q_values[move]) > utility(game, q_values[best]):
            best = move
    return best
