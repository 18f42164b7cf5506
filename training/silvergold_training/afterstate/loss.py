"""The value network's loss: the value of the move that was played, and how its alternatives differ from it."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from silvergold_agents.afterstate.inputs.encoding import encode
from silvergold_agents.afterstate.layers import POINTS_SCALE
from silvergold_agents.afterstate.network import ValueNetwork, last_layer_of, outcomes_of
from silvergold_agents.outcomes import CHANCE, MARGIN
from silvergold_env.game.rules import Rules
from silvergold_training.afterstate.experience import TRIED

_UNITS = np.array([1, POINTS_SCALE, POINTS_SCALE], np.float32)
_POINTS_WEIGHT = 0.5
_DIFFERENCE_WEIGHTS = torch.tensor([8.0, 2.0, 0.5])  # of the chance, the margin and the score


def losses_of(network: ValueNetwork, samples: np.ndarray, rules: Rules) -> tuple[Tensor, Tensor]:
    """The loss of the values, and that of the differences. `rules` give only the cards' shapes."""
    is_tried = np.arange(TRIED) < samples["tried"][:, None]
    first_move = np.concatenate([[0], np.cumsum(samples["tried"], dtype=np.int64)])
    inputs = encode(samples["game"], samples["actions"][is_tried], first_move, rules)
    outputs = outcomes_of(network, last_layer_of(network, inputs))
    targets, played = torch.from_numpy(samples["targets"][is_tried] / _UNITS), torch.from_numpy(first_move[:-1])

    values, returns = outputs.index_select(0, played), targets[played]
    value_loss = functional.binary_cross_entropy_with_logits(values[:, CHANCE], returns[:, CHANCE])
    value_loss = value_loss + _POINTS_WEIGHT * functional.mse_loss(values[:, MARGIN:], returns[:, MARGIN:])

    errors = torch.column_stack([outputs[:, CHANCE].sigmoid(), outputs[:, MARGIN:]]) - targets
    turn_of_move, tried = torch.from_numpy(is_tried.nonzero()[0]), torch.from_numpy(is_tried.sum(axis=1, keepdims=True))
    in_common = torch.zeros_like(returns).index_add(0, turn_of_move, errors) / tried
    differences = errors - in_common.index_select(0, turn_of_move)
    return value_loss, (differences.square() @ _DIFFERENCE_WEIGHTS).sum() / len(samples)
