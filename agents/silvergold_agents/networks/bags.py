"""`embedding_bag` for networks whose keys are NumPy arrays."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from silvergold_agents.networks import embedding_bag


class _SumBags(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, table: Tensor, keys: np.ndarray, starts: np.ndarray) -> Tensor:
        context.bags, context.shape = (keys, starts), table.shape
        return torch.from_numpy(embedding_bag.sum_bags(table.detach().numpy(), keys, starts))

    @staticmethod
    def backward(context: Any, gradients: Tensor) -> tuple[Tensor, None, None]:
        table = torch.zeros(context.shape)
        keys, starts = context.bags
        embedding_bag.add_to_rows(table.numpy(), keys, starts, gradients.contiguous().numpy())
        return table, None, None


def sum_bags(table: Tensor, keys: np.ndarray, starts: np.ndarray) -> Tensor:
    """For each bag, the sum of the rows `keys[starts[i] : starts[i + 1]]`."""
    if table.device.type == "cpu" and table.dtype == torch.float32:
        return _SumBags.apply(table, keys, starts)
    rows, offsets = (torch.from_numpy(array).to(table.device, torch.int64) for array in (keys, starts))
    return functional.embedding_bag(rows, table, offsets, mode="sum", include_last_offset=True)


def as_array(values: Tensor | np.ndarray) -> np.ndarray:
    if torch.jit.is_tracing() or torch.compiler.is_exporting():
        raise ValueError(
            "this network computes its inputs outside torch, so a trace or an export of it would be a constant. "
            "Train an IslandNetwork, which exports: silvergold train planes"
        )
    return values.detach().cpu().numpy() if isinstance(values, Tensor) else np.asarray(values)
