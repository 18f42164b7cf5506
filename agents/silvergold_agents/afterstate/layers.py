"""The value network's layers, compiled. They read keys, which are the numbers of rows in their tables.

Each free cell is the ReLU of a sum of rows. Cells are summed goal by goal, then gated and shifted by the goal's own
rows. An island is the sum of its goals, the sum of its cells, and a few plain numbers. Two small layers turn the
mover's island, one rival's and the game's keys into a move's Q-values, one for each outcome.

`inputs/` writes the keys, and `network.py` has the same layers in torch.
"""

from collections.abc import Mapping

import numpy as np

from silvergold_agents.moves.move_list import ROOM
from silvergold_agents.outcomes import CHANCE, MARGIN, OUTCOMES, SCORE
from silvergold_env.engine.bits import CELLS, lowest_cell, without_lowest
from silvergold_env.engine.jit.compiler import inlined, routine, widened
from silvergold_env.engine.jit.memory import aligned_zeros, scratch
from silvergold_env.engine.jit.simd_floats import WIDTH, Float32x32, filled, load, non_zero, relu, store, total
from silvergold_env.engine.state import MAX_GOALS, Record

HIDDEN = 4 * WIDTH
POOL_SCALE = 0.25  # keeps sums over many cells and goals near 1
POINTS_SCALE = 16.0  # the network gives margins and scores in these units
MOST_CONTEXTS = 1 + CELLS // 2  # the island's, and one for each region of a chessboard
CONTEXT_FLOATS = MOST_CONTEXTS * WIDTH


def island_keys(cell_keys: int, goal_keys: int, context_keys: int, dense: int) -> np.dtype:
    """What the layers read of an island. Its free cells are listed goal by goal, and the plain ones last.

    A context is a bag of rows that several cells share. Every cell gets the first, and may get one other.
    """
    return np.dtype(
        [
            ("dense", "f4", (dense,)),
            ("cell_keys", "u2", (CELLS, cell_keys)),
            ("goal_keys", "u2", (MAX_GOALS, goal_keys)),
            ("gate_keys", "u2", (MAX_GOALS,)),
            ("context_keys", "u2", (context_keys,)),
            ("first_context_key", "u2", (MOST_CONTEXTS + 1,)),
            ("contexts", "u2"),
            ("first_cell", "u1", (MAX_GOALS + 2,)),
            ("context_of_cell", "u1", (CELLS,)),
        ],
        align=True,
    )


def weight_shapes(cells: int, gates: int, goals: int, game: int, dense: int) -> dict[str, tuple[int, ...]]:
    """For tables of so many rows, and so many plain numbers in an island."""
    return {
        "cells": (cells, WIDTH),
        "gates": (gates, WIDTH),
        "goals": (goals, WIDTH),
        "game": (game, HIDDEN),
        "own": (2 * WIDTH + dense, HIDDEN),
        "rival": (2 * WIDTH + dense, HIDDEN),
        "second": (HIDDEN, WIDTH),
        "second_bias": (WIDTH,),
        "output": (OUTCOMES, WIDTH),
        "output_bias": (OUTCOMES,),
    }


def pack_weights(weights: Mapping[str, np.ndarray], shapes: Mapping[str, tuple[int, ...]]) -> np.ndarray:
    """One record, as kernels read it."""
    packed = aligned_zeros((1,), np.dtype([(name, "f4", shape) for name, shape in shapes.items()]))
    for name in shapes:
        packed[name] = weights[name]
    return packed


def new_q_values() -> np.ndarray:
    return np.empty((ROOM, OUTCOMES), np.float32)


@inlined
def _add_rows(rows: Float32x32, table: np.ndarray, keys: np.ndarray) -> Float32x32:
    for index in range(len(keys)):
        rows += load(table, widened(keys[index]) * WIDTH)
    return rows


@inlined
def write_contexts(cells: np.ndarray, island: Record, contexts: np.ndarray) -> None:
    for context in range(island.contexts):
        rows = load(contexts, 0) if context else filled(0.0)
        for index in range(island.first_context_key[context], island.first_context_key[context + 1]):
            rows += load(cells, widened(island.context_keys[index]) * WIDTH)
        store(contexts, context * WIDTH, rows)


@inlined
def cell_vector(cells: np.ndarray, island: Record, contexts: np.ndarray, cell: int) -> Float32x32:
    context = load(contexts, widened(island.context_of_cell[cell]) * WIDTH)
    return relu(_add_rows(context, cells, island.cell_keys[cell]))


@inlined
def _sum_cells(cells: np.ndarray, island: Record, contexts: np.ndarray, group: int) -> Float32x32:
    summed = filled(0.0)
    for cell in range(island.first_cell[group], island.first_cell[group + 1]):
        summed += cell_vector(cells, island, contexts, cell)
    return summed


@inlined
def goal_vector(gates: np.ndarray, goals: np.ndarray, island: Record, goal: int, cells: Float32x32) -> Float32x32:
    gated = cells * load(gates, widened(island.gate_keys[goal]) * WIDTH)
    return relu(_add_rows(gated, goals, island.goal_keys[goal]))


@routine
def pool_island(cells: np.ndarray, gates: np.ndarray, goals: np.ndarray, island: Record, pooled: np.ndarray) -> None:
    contexts = scratch(CONTEXT_FLOATS, np.float32)
    write_contexts(cells, island, contexts)
    all_cells, all_goals = _sum_cells(cells, island, contexts, widened(MAX_GOALS)), filled(0.0)
    for goal in range(MAX_GOALS):
        summed = _sum_cells(cells, island, contexts, goal)
        all_cells += summed
        all_goals += goal_vector(gates, goals, island, goal, summed)
    store(pooled, 0, all_goals * filled(POOL_SCALE))
    store(pooled, WIDTH, all_cells * filled(POOL_SCALE))
    for start in range(0, len(island.dense), WIDTH):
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
def second_layer(sums: tuple, weights: Record, game_keys: np.ndarray) -> Float32x32:
    for index in range(len(game_keys)):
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
