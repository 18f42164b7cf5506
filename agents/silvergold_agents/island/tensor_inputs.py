"""Checking a network's inputs in torch, on whatever device they lie.

A compiled or exported graph cannot branch on values, so there only the shapes are checked.
"""

import numpy as np
import torch
from torch import Tensor

from silvergold_env.engine.observation.versions import OBSERVATION_SHAPES
from silvergold_env.engine.state import ACTIONS
from silvergold_env.game.turn_reader import read_masks as read_mask_array
from silvergold_env.game.turn_reader import reader_for


def _has_values(tensor: Tensor) -> bool:
    return not (torch.compiler.is_compiling() or torch.jit.is_tracing() or tensor.is_meta)


def read_observations(observations: Tensor | np.ndarray) -> Tensor:
    """As int8. Planes that were scaled, normalised or turned are refused, with the cause."""
    given = torch.as_tensor(observations)
    if not torch.jit.is_tracing() and tuple(given.shape[1:]) not in OBSERVATION_SHAPES[0].values():
        raise ValueError(
            f"observations must have the shape (n, planes, 8, 8), not {tuple(given.shape)}; "
            "for one game, pass observation[None] and mask[None]"
        )
    if given.dtype == torch.int8 or not _has_values(given):
        return given.to(torch.int8)
    if given.is_cpu:
        return torch.from_numpy(reader_for(None).observations(given.detach().float().numpy()))
    planes = given.to(torch.int8)
    if not (planes.abs() == given).all():
        reader_for(None).observations(given.detach().float().cpu().numpy())  # which names the cause
    return planes


def read_masks(masks: Tensor | np.ndarray, games: int) -> Tensor:
    """As bool. Masks that mark the illegal actions, as 0 and -inf do, are refused."""
    given = torch.as_tensor(masks)
    if not torch.jit.is_tracing() and given.shape != (games, ACTIONS):
        raise ValueError(f"masks must have the shape ({games}, {ACTIONS}), not {tuple(given.shape)}")
    if _has_values(given) and (given.is_cpu or given.dtype != torch.bool):
        read_mask_array((given.detach().float() if given.is_floating_point() else given).cpu().numpy(), games)
    return given.bool()
