"""The PPO loss (Schulman et al. 2017)."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from silvergold_agents.networks.move_scores import MoveScores
from silvergold_training.ppo.settings import PPO


class Minibatch(NamedTuple):
    """Some moves of a rollout."""

    observations: Tensor
    masks: Tensor
    actions: Tensor
    log_probs: Tensor  # under the policy that played them
    advantages: Tensor
    returns: Tensor


def ppo_loss(scores: MoveScores, batch: Minibatch, ppo: PPO) -> tuple[Tensor, dict[str, Tensor]]:
    """The loss of the network's `scores` for a minibatch, and the figures that are logged as `train/NAME`."""
    taken, log_probs, entropies = scores.evaluate(batch.actions)
    advantages = (batch.advantages - batch.advantages.mean()) / (batch.advantages.std() + 1e-8)
    log_ratios = log_probs - batch.log_probs
    ratios = log_ratios.exp()

    policy_loss = -torch.min(advantages * ratios, advantages * ratios.clamp(1 - ppo.clip, 1 + ppo.clip)).mean()
    value_loss = functional.mse_loss(scores.q_values(taken), batch.returns)
    entropy_loss = -entropies.mean()
    loss = policy_loss + ppo.value_weight * value_loss + ppo.entropy * entropy_loss

    return loss, {
        "policy_loss": policy_loss,
        "value_loss": value_loss,
        "entropy_loss": entropy_loss,
        "approx_kl": (ratios - 1 - log_ratios).mean(),
        "clip_fraction": ((ratios - 1).abs() > ppo.clip).float().mean(),
    }
