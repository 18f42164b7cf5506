"""What a move should have been worth, and the loss of the network's values."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from silvergold_agents.afterstate.layers import POINTS_SCALE
from silvergold_agents.outcomes import CHANCE, MARGIN, OUTCOMES, SCORE
from silvergold_env.game.shares import shares
from silvergold_training.ppo.advantages import seat_advantages

_UNITS = np.array([1, POINTS_SCALE, POINTS_SCALE], np.float32)
_DIFFERENCE_WEIGHTS = torch.tensor([8.0, 2.0, 0.5])  # of the chance, the margin and the score


def outcomes_of(final_scores: np.ndarray, games: np.ndarray) -> np.ndarray:
    """(n, seats, OUTCOMES), from the final scores (n, seats) of n games, some of which have fewer players."""
    seats, alone = np.arange(final_scores.shape[1]), games["players"][:, None] == 1
    scores = np.where(seats < games["players"][:, None], final_scores, -np.inf)
    best_other = np.where(seats[:, None] == seats, -np.inf, scores[:, None]).max(axis=2)
    outcomes = np.empty((*scores.shape, OUTCOMES), np.float32)
    is_complete = scores == games["seats"]["number"][:, :1].sum(axis=2)
    outcomes[..., CHANCE] = np.where(alone, is_complete, shares(scores))
    outcomes[..., MARGIN], outcomes[..., SCORE] = final_scores - np.where(alone, 0, best_other), final_scores
    return outcomes


def lambda_returns(
    outcomes: np.ndarray, values: np.ndarray, seats: np.ndarray, done: np.ndarray, td_lambda: float
) -> np.ndarray:
    """(moves, games, OUTCOMES), over each seat's own afterstates. `values` and `seats` have the turn after those."""
    errors = [
        seat_advantages(paid, value[:-1], seats[:-1], done, value[-1], seats[-1], 1.0, td_lambda)
        for paid, value in zip(np.moveaxis(outcomes, -1, 0), np.moveaxis(values, -1, 0), strict=True)
    ]
    return values[:-1] + np.stack(errors, axis=-1)


def td_loss(
    outputs: Tensor, returns: np.ndarray, differences: np.ndarray, is_tried: np.ndarray
) -> tuple[Tensor, dict[str, Tensor]]:
    """For n turns: the network's outputs for the moves that were tried, and the returns of those that were played.

    `is_tried` is (n, most tried), with the played move first, and `differences` is (n, most tried, OUTCOMES).
    """
    tried = torch.from_numpy(is_tried[..., None]).to(outputs.device)
    outputs = outputs.new_zeros(*is_tried.shape, OUTCOMES).masked_scatter(tried, outputs)
    targets, gaps = (torch.from_numpy(each / _UNITS).to(outputs.device) for each in (returns, differences))
    played = outputs[:, 0]
    value_loss = functional.binary_cross_entropy_with_logits(played[:, CHANCE], targets[:, CHANCE])
    value_loss = value_loss + functional.mse_loss(played[:, MARGIN:], targets[:, MARGIN:])

    errors = (torch.cat([outputs[..., :MARGIN].sigmoid(), outputs[..., MARGIN:]], dim=2) - gaps) * tried
    in_common = errors.sum(dim=1, keepdim=True) / tried.sum(dim=1, keepdim=True)
    squares = ((errors - in_common) * tried).square().sum(dim=(0, 1))
    difference_loss = squares @ _DIFFERENCE_WEIGHTS.to(outputs.device) / len(played)
    return value_loss + difference_loss, {"value_loss": value_loss, "difference_loss": difference_loss}
