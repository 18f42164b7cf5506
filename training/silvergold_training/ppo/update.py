"""Learning from a rollout."""

import torch

from silvergold_training.ppo.advantages import advantages_and_returns
from silvergold_training.ppo.loss import Minibatch, ppo_loss
from silvergold_training.ppo.rollout import Policy, Rollout
from silvergold_training.run.config import PPO
from silvergold_training.run.trainer import descend
from silvergold_training.run.workers import Workers


def update(
    rollout: Rollout, policy: Policy, optimiser: torch.optim.Optimizer, ppo: PPO, workers: Workers
) -> dict[str, float]:
    """Take the gradient steps of one rollout, and return the means of the loss's figures.

    Every worker takes as many steps, each on its own part of a minibatch, and they average their gradients.
    """
    values, q_values = rollout.values.cpu().numpy(), rollout.q_values.cpu().numpy()
    advantages, returns = advantages_and_returns(
        rollout.rewards, values, q_values, rollout.seats, rollout.done, ppo.gamma, ppo.gae_lambda, ppo.luck
    )
    played = rollout.observations, rollout.masks, rollout.actions, rollout.log_probs
    targets = (torch.as_tensor(array, device=rollout.actions.device) for array in (advantages, returns))
    moves = [column.flatten(0, 1) for column in (*played, *targets)]

    device, logged = optimiser.param_groups[0]["params"][0].device, []
    for _ in range(ppo.epochs):
        for rows in torch.randperm(returns.size).to(rollout.actions.device).tensor_split(ppo.minibatches):
            observations, masks, *numbers = (column.index_select(0, rows) for column in moves)
            batch = Minibatch(observations, masks, *(column.to(device) for column in numbers))
            loss, figures = ppo_loss(policy(batch.observations, batch.masks), batch, ppo)
            descend(loss, optimiser, ppo.max_grad_norm, workers)
            logged.append(torch.stack(list(figures.values())).detach())

    means = dict(zip(figures, torch.stack(logged).mean(dim=0).tolist(), strict=True))
    if returns.var():
        means["explained_variance"] = float(1 - (returns - q_values[:-1]).var() / returns.var())
    return means
