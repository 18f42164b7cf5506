"""The value network's forward pass, compiled, on the features `afterstate-v0`.

Each free cell is the ReLU of a sum of table rows. Cells are summed goal by goal, then gated and shifted by the goal's
standing. An island is the sum of its goals, the sum of its cells, and its counts. Two small layers turn the mover's
island, the strongest rival's and the game's keys into a move's Q-values, one for each outcome.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from silvergold_agents.features import afterstate_v0
from silvergold_agents.features.afterstate_v0 import GAME_KEYS, ISLAND_KEYS, write_game_keys, write_island
from silvergold_agents.features.counts_v0 import SEAT_FEATURES, count_cards, features_after_moves, features_of_rival
from silvergold_agents.features.move_list import ROOM
from silvergold_agents.outcomes import CHANCE, MARGIN, OUTCOMES, SCORE
from silvergold_env.engine.bits import EMPTY, lowest_cell, without_lowest
from silvergold_env.engine.jit.compiler import routine, widened
from silvergold_env.engine.jit.memory import aligned_zeros, scratch
from silvergold_env.engine.jit.simd import LANES
from silvergold_env.engine.jit.simd_floats import WIDTH, Float32x32, filled, load, non_zero, relu, store, total
from silvergold_env.engine.state import MAX_GOALS, NOBODY, Record

ISLAND = 2 * WIDTH + afterstate_v0.DENSE_FEATURES
HIDDEN = 4 * WIDTH
POOL_SCALE = 0.25  # keeps sums over many cells and goals near 1
POINTS_SCALE = 16.0  # the network gives margins and scores in these units
MARGIN_WEIGHT = 0.005  # a point of margin, in chances of winning

WEIGHT_SHAPES = {
    "cells": (afterstate_v0.CELL_ROWS, WIDTH),
    "gates": (afterstate_v0.GATE_ROWS, WIDTH),
    "goals": (afterstate_v0.GOAL_ROWS, WIDTH),
    "game": (afterstate_v0.GAME_ROWS, HIDDEN),
    "own": (ISLAND, HIDDEN),
    "rival": (ISLAND, HIDDEN),
    "second": (HIDDEN, WIDTH),
    "second_bias": (WIDTH,),
    "output": (OUTCOMES, WIDTH),
    "output_bias": (OUTCOMES,),
}
WEIGHTS = np.dtype([(name, "f4", shape) for name, shape in WEIGHT_SHAPES.items()])


def pack_weights(weights: Mapping[str, np.ndarray], layout: np.dtype = WEIGHTS) -> np.ndarray:
    packed = aligned_zeros((1,), layout)
    for name in layout.names or ():
        packed[name] = weights[name]
    return packed


def new_q_values() -> np.ndarray:
    return np.empty((ROOM, OUTCOMES), np.float32)


@routine
def sum_rows(table: np.ndarray, keys: np.ndarray, count: int) -> Float32x32:
    rows = load(table, keys[0] * WIDTH)
    for index in range(1, count):
        rows += load(table, keys[index] * WIDTH)
    return rows


@routine
def sum_cells(cells: np.ndarray, island: Record, group: int) -> Float32x32:
    summed = filled(0.0)
    for cell in range(island.first_cell[group], island.first_cell[group + 1]):
        summed += relu(sum_rows(cells, island.cell_keys[cell], afterstate_v0.CELL_KEYS))
    return summed


@routine
def gate_goal(gates: np.ndarray, goals: np.ndarray, keys: np.ndarray, cells: Float32x32) -> Float32x32:
    return relu(cells * load(gates, keys[0] * WIDTH) + sum_rows(goals, keys, afterstate_v0.GOAL_KEYS))


@routine
def pool_island(cells: np.ndarray, gates: np.ndarray, goals: np.ndarray, island: Record, pooled: np.ndarray) -> None:
    all_cells, all_goals = sum_cells(cells, island, widened(MAX_GOALS)), filled(0.0)
    for goal in range(MAX_GOALS):
        summed = sum_cells(cells, island, goal)
        all_cells += summed
        all_goals += gate_goal(gates, goals, island.goal_keys[goal], summed)
    store(pooled, 0, all_goals * filled(POOL_SCALE))
    store(pooled, WIDTH, all_cells * filled(POOL_SCALE))
    for start in range(0, afterstate_v0.DENSE_FEATURES, WIDTH):
        store(pooled, 2 * WIDTH + start, load(island.dense, start))


@routine
def _add_row(sums: tuple, table: np.ndarray, row: int, factor: Float32x32) -> tuple:
    """A hidden layer is four vectors, which stay in registers as a tuple."""
    start = row * HIDDEN
    return (
        sums[0] + factor * load(table, start),
        sums[1] + factor * load(table, start + WIDTH),
        sums[2] + factor * load(table, start + 2 * WIDTH),
        sums[3] + factor * load(table, start + 3 * WIDTH),
    )


@routine
def add_layer(sums: tuple, layer: np.ndarray, inputs: np.ndarray) -> tuple:
    for start in range(0, len(inputs), WIDTH):
        active = non_zero(load(inputs, start))
        while active:
            row = start + lowest_cell(active)
            sums = _add_row(sums, layer, row, filled(inputs[row]))
            active = without_lowest(active)
    return sums


@routine
def _add_island(sums: tuple, weights: Record, layer: np.ndarray, island: Record) -> tuple:
    pooled = scratch(ISLAND, np.float32)
    pool_island(weights.cells, weights.gates, weights.goals, island, pooled)
    return add_layer(sums, layer, pooled)


@routine
def second_layer(sums: tuple, weights: Record, game_keys: np.ndarray) -> Float32x32:
    for index in range(GAME_KEYS):
        sums = _add_row(sums, weights.game, widened(game_keys[index]), filled(1.0))
    hidden, second = scratch(WIDTH, np.float32), load(weights.second_bias, 0)
    for part in range(len(sums)):
        store(hidden, 0, relu(sums[part]))
        active = non_zero(relu(sums[part]))
        while active:
            unit = lowest_cell(active)
            second += filled(hidden[unit]) * load(weights.second, (part * WIDTH + unit) * WIDTH)
            active = without_lowest(active)
    return relu(second)


@routine
def write_outputs(second: Float32x32, weights: Record, q_values: np.ndarray) -> None:
    for index in range(OUTCOMES):
        q_values[index] = total(second * load(weights.output, index * WIDTH)) + weights.output_bias[index]
    q_values[CHANCE] = 1 / (1 + np.exp(-q_values[CHANCE]))
    q_values[MARGIN] *= POINTS_SCALE
    q_values[SCORE] *= POINTS_SCALE


@routine
def write_q_values(game: Record, cards: Record, weights: Record, moves: Record, q_values: np.ndarray) -> None:
    """The Q-values of each move of a list."""
    own, rivals = scratch(1, SEAT_FEATURES)[0], scratch(1, SEAT_FEATURES)[0]
    island, game_keys = scratch(1, ISLAND_KEYS)[0], scratch(GAME_KEYS, np.int32)
    count_cards(game, own)
    count_cards(game, rivals)
    shared = filled(0.0), filled(0.0), filled(0.0), filled(0.0)
    rival = features_of_rival(game, cards, rivals)
    if rival != NOBODY:
        write_island(game, rival, EMPTY, rivals, widened(0), island)
        shared = _add_island(shared, weights, weights.rival, island)
    for move in range(moves.count):
        lane = move % LANES
        if lane == 0:
            features_after_moves(game, cards, moves, move, own)
        write_island(game, widened(game.to_move), moves.cells[move], own, lane, island)
        write_game_keys(game, own, lane, rival, rivals, game_keys)
        sums = _add_island(shared, weights, weights.own, island)
        write_outputs(second_layer(sums, weights, game_keys), weights, q_values[move])


@routine
def utility(q_values: np.ndarray) -> Any:
    return q_values[CHANCE] + MARGIN_WEIGHT * q_values[MARGIN]


@routine
def greedy_index(moves: Record, q_values: np.ndarray) -> int:
    best = 0
    for move in range(1, moves.count):
        if utility(q_values[move]) > utility(q_values[best]):
            best = move
    return best
