"""The value network in torch. `compiled` plays with its weights."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from silvergold_agents.afterstate.compiled import (
    ISLAND,
    WEIGHT_SHAPES,
    cell_vector,
    context_of,
    goal_vector,
    pool_island,
)
from silvergold_agents.afterstate.inputs import afterstate_v0, afterstate_v1
from silvergold_agents.afterstate.inputs.encoding import AfterstateInputs
from silvergold_agents.afterstate.layers import POOL_SCALE
from silvergold_agents.networks.bags import sum_bags
from silvergold_env.engine.bits import CELLS
from silvergold_env.engine.jit.compiler import inlined, kernel, widened
from silvergold_env.engine.jit.memory import aligned_zeros, scratch
from silvergold_env.engine.jit.simd_floats import WIDTH, Float32x32, filled, load, store, where_positive
from silvergold_env.engine.state import MAX_GOALS

_TABLE_SPREAD = 0.05
_CELL_FLOATS = CELLS * WIDTH


@kernel
def _pool_islands(tables: tuple, islands: np.ndarray, pooled: np.ndarray) -> None:
    for index in range(len(islands)):
        pool_island(tables[0], tables[1], tables[2], islands[index], pooled[index])


@inlined
def _add_to_rows(table: np.ndarray, keys: np.ndarray, count: int, amount: Float32x32) -> None:
    for index in range(count):
        store(table, widened(keys[index]) * WIDTH, load(table, widened(keys[index]) * WIDTH) + amount)


@kernel
def _pool_islands_back(tables: tuple, islands: np.ndarray, by_pooled: np.ndarray, gradients: tuple) -> None:
    cells, gates, goals = tables
    vectors = scratch(_CELL_FLOATS, np.float32)
    for index in range(len(islands)):
        island, older = islands[index], islands[index].v0[0]
        by_all_goals = load(by_pooled[index], 0) * filled(POOL_SCALE)
        by_all_cells = load(by_pooled[index], WIDTH) * filled(POOL_SCALE)
        context, by_context = context_of(cells, island), filled(0.0)
        for group in range(MAX_GOALS + 1):
            by_cell, summed = by_all_cells, filled(0.0)
            for cell in range(older.first_cell[group], older.first_cell[group + 1]):
                store(vectors, cell * WIDTH, cell_vector(cells, island, context, cell))
                summed += load(vectors, cell * WIDTH)
            if group < MAX_GOALS:
                keys = older.goal_keys[group]
                by_goal = where_positive(goal_vector(gates, goals, island, group, summed), by_all_goals)
                _add_to_rows(gradients[1], keys, 1, by_goal * summed)
                _add_to_rows(gradients[2], keys, afterstate_v0.GOAL_KEYS, by_goal)
                _add_to_rows(gradients[2], island.goal_keys[group:], 1, by_goal)
                by_cell += by_goal * load(gates, widened(keys[0]) * WIDTH)
            for cell in range(older.first_cell[group], older.first_cell[group + 1]):
                by_rows = where_positive(load(vectors, cell * WIDTH), by_cell)
                _add_to_rows(gradients[0], older.cell_keys[cell], afterstate_v0.CELL_KEYS, by_rows)
                _add_to_rows(gradients[0], island.cell_keys[cell], afterstate_v1.CELL_KEYS, by_rows)
                by_context += by_rows
        _add_to_rows(gradients[0], island.context_keys, afterstate_v1.CONTEXT_KEYS, by_context)


class PoolIslands(torch.autograd.Function):
    """`pool_island` with its gradient. It stores no vector for each cell and goal, which halves the time of a step."""

    @staticmethod
    def forward(context: Any, islands: np.ndarray, *tables: Tensor) -> Tensor:
        context.tables, context.islands = tuple(table.detach().numpy() for table in tables), islands
        pooled = torch.empty(len(islands), ISLAND)
        _pool_islands(context.tables, context.islands, pooled.numpy())
        return pooled

    @staticmethod
    def backward(context: Any, by_pooled: Tensor) -> tuple[Tensor | None, ...]:
        gradients = tuple(aligned_zeros(table.shape, np.float32) for table in context.tables)
        _pool_islands_back(context.tables, context.islands, by_pooled.contiguous().numpy(), gradients)
        return None, *map(torch.from_numpy, gradients)


class ValueNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        for name, shape in WEIGHT_SHAPES.items():
            spread = shape[0] ** -0.5 if name in ("own", "rival", "second") else _TABLE_SPREAD
            self.register_parameter(name, nn.Parameter(spread * torch.randn(shape) + 0.5 * (name == "gates")))


def last_layer_of(network: ValueNetwork, inputs: AfterstateInputs) -> Tensor:
    """(m, WIDTH): what the outputs are read from."""
    weights, moves = dict(network.named_parameters()), len(inputs.game_keys)
    islands = PoolIslands.apply(inputs.islands, weights["cells"], weights["gates"], weights["goals"])
    own, rivals = islands.split([moves, len(inputs.has_rival)])
    shared = rivals @ weights["rival"] * torch.from_numpy(inputs.has_rival)[:, None]
    game_of_move = np.repeat(np.arange(len(rivals), dtype=np.int32), np.diff(inputs.first_move))
    hidden = sum_bags(shared, game_of_move, np.arange(moves + 1))
    hidden = hidden + sum_bags(
        weights["game"], inputs.game_keys.ravel(), np.arange(moves + 1) * afterstate_v0.GAME_KEYS
    )
    hidden = torch.addmm(hidden, own, weights["own"]).relu()
    return torch.addmm(weights["second_bias"], hidden, weights["second"]).relu()


def outcomes_of(network: ValueNetwork, last_layer: Tensor) -> Tensor:
    """(m, OUTCOMES): the logit of the chance, then the margin and the score in units of `POINTS_SCALE`."""
    return last_layer @ network.get_parameter("output").T + network.get_parameter("output_bias")
