"""The value network in torch. `silvergold_agents.networks.afterstate` describes it, and plays with its weights."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from silvergold_agents.features.afterstate_v0 import CELL_KEYS, GAME_KEYS, GOAL_KEYS
from silvergold_agents.networks.afterstate import (
    ISLAND,
    POOL_SCALE,
    WEIGHT_SHAPES,
    gate_goal,
    pool_island,
    sum_cells,
    sum_rows,
)
from silvergold_agents.networks.placement import sum_bags
from silvergold_env.engine.jit.compiler import kernel, routine
from silvergold_env.engine.jit.simd_floats import WIDTH, Float32x32, filled, load, store, where_positive
from silvergold_env.engine.state import MAX_GOALS
from silvergold_training.afterstate.experience import AfterstateFeatures

_TABLE_SPREAD = 0.05


@kernel
def _pool_islands(tables: tuple, islands: np.ndarray, pooled: np.ndarray) -> None:
    for index in range(len(islands)):
        pool_island(tables[0], tables[1], tables[2], islands[index], pooled[index])


@routine
def _add_to_rows(table: np.ndarray, keys: np.ndarray, count: int, amount: Float32x32) -> None:
    for index in range(count):
        store(table, keys[index] * WIDTH, load(table, keys[index] * WIDTH) + amount)


@kernel
def _pool_islands_back(tables: tuple, islands: np.ndarray, by_pooled: np.ndarray, gradients: tuple) -> None:
    cells, gates, goals = tables
    for index in range(len(islands)):
        island = islands[index]
        by_all_goals = load(by_pooled[index], 0) * filled(POOL_SCALE)
        by_all_cells = load(by_pooled[index], WIDTH) * filled(POOL_SCALE)
        for group in range(MAX_GOALS + 1):
            by_cell = by_all_cells
            if group < MAX_GOALS:
                keys, summed = island.goal_keys[group], sum_cells(cells, island, group)
                by_goal = where_positive(gate_goal(gates, goals, keys, summed), by_all_goals)
                _add_to_rows(gradients[1], keys, 1, by_goal * summed)
                _add_to_rows(gradients[2], keys, GOAL_KEYS, by_goal)
                by_cell += by_goal * load(gates, keys[0] * WIDTH)
            for cell in range(island.first_cell[group], island.first_cell[group + 1]):
                keys = island.cell_keys[cell]
                _add_to_rows(gradients[0], keys, CELL_KEYS, where_positive(sum_rows(cells, keys, CELL_KEYS), by_cell))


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
        gradients = tuple(np.zeros_like(table) for table in context.tables)
        _pool_islands_back(context.tables, context.islands, by_pooled.contiguous().numpy(), gradients)
        return None, *map(torch.from_numpy, gradients)


class ValueNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        for name, shape in WEIGHT_SHAPES.items():
            spread = shape[0] ** -0.5 if name in ("own", "rival", "second") else _TABLE_SPREAD
            self.register_parameter(name, nn.Parameter(spread * torch.randn(shape) + 0.5 * (name == "gates")))

    def forward(self, inputs: AfterstateFeatures) -> Tensor:
        """(n, OUTCOMES): the logit of the chance, then the margin and the score in units of `POINTS_SCALE`."""
        weights = dict(self.named_parameters())
        islands = PoolIslands.apply(inputs.islands, weights["cells"], weights["gates"], weights["goals"])
        own, rival = islands.view(len(inputs.game_keys), 2, -1).unbind(dim=1)
        rival = rival * torch.from_numpy(inputs.has_rival)[:, None]
        game = sum_bags(weights["game"], inputs.game_keys.ravel(), np.arange(len(own) + 1) * GAME_KEYS)
        hidden = (game + own @ weights["own"] + rival @ weights["rival"]).relu()
        second = (hidden @ weights["second"] + weights["second_bias"]).relu()
        return second @ weights["output"].T + weights["output_bias"]
