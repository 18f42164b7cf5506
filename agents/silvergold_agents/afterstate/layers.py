"""The compiled layers that every version of the value network has, with the sizes of version 0.

Each free cell is the ReLU of a sum of table rows. Cells are summed goal by goal, then gated and shifted by the goal's
standing. An island is the sum of its goals, the sum of its cells, and its counts. Two small layers turn the mover's
island, the strongest rival's and the game's keys into a move's Q-values, one for each outcome.
"""

from collections.abc import Mapping

import numpy as np

from silvergold_agents.afterstate.inputs import afterstate_v0
from silvergold_agents.afterstate.inputs.afterstate_v0 import GAME_KEYS
from silvergold_agents.moves.move_list import ROOM
from silvergold_agents.outcomes import CHANCE, MARGIN, OUTCOMES, SCORE
from silvergold_env.engine.bits import lowest_cell, without_lowest
from silvergold_env.engine.jit.compiler import routine, widened
from silvergold_env.engine.jit.memory import aligned_zeros, scratch
from silvergold_env.engine.jit.simd_floats import WIDTH, Float32x32, filled, load, non_zero, relu, store, total
from silvergold_env.engine.state import Record

ISLAND = 2 * WIDTH + afterstate_v0.DENSE_FEATURES
HIDDEN = 4 * WIDTH
POOL_SCALE = 0.25  # keeps sums over many cells and goals near 1
POINTS_SCALE = 16.0  # the network gives margins and scores in these units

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


def pack_weights(weights: Mapping[str, np.ndarray], layout: np.dtype) -> np.ndarray:
    packed = aligned_zeros((1,), layout)
    for name in layout.names or ():
        packed[name] = weights[name]
    return packed


def new_q_values() -> np.ndarray:
    return np.empty((ROOM, OUTCOMES), np.float32)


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
