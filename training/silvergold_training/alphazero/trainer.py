"""Gumbel AlphaZero: play with search, teach the network what the search found, and again."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from silvergold_agents.networks.move_scores import MoveScores
from silvergold_agents.networks.scoring import Logits
from silvergold_training.alphazero.self_play import Targets, self_play
from silvergold_training.run.trainer import Trainer, descend


def alphazero_losses(scores: MoveScores, policies: Tensor, returns: Tensor) -> dict[str, Tensor]:
    """The KL divergence from the search's improved policies (n, 2049), and the values' squared error."""
    wanted = policies[scores.games, scores.actions]
    return {
        "policy_loss": functional.kl_div(scores.log_probabilities(), wanted, reduction="sum") / scores.size,
        "value_loss": functional.mse_loss(scores.values(), returns),
    }


class AlphaZeroTrainer(Trainer):
    def play_and_learn(self, seed: int) -> dict[str, float]:
        config, network = self.config, Logits(self.learner.network, max(self.config.players))
        assert config.objective is not None
        with self.learner.autocast():
            rng = np.random.default_rng(seed)
            targets, simulations = self_play(self.games, network, config.objective, config.alphazero, rng)
        return {"simulations": simulations / len(targets.returns), **self._learn(targets)}

    def _learn(self, targets: Targets) -> dict[str, float]:
        settings, logged = self.config.alphazero, []
        self.learner.network.train()
        for _ in range(settings.epochs):
            for rows in torch.randperm(len(targets.returns)).tensor_split(settings.minibatches):
                observations, masks, policies, returns = (torch.from_numpy(column[rows.numpy()]) for column in targets)
                scores, device = self.policy(observations, masks), self.learner.device
                losses = alphazero_losses(scores, policies.to(device), returns.to(device))
                loss = losses["policy_loss"] + settings.value_weight * losses["value_loss"]
                descend(loss, self.learner.optimiser, settings.max_grad_norm, self.workers)
                logged.append(torch.stack(list(losses.values())).detach())
        return dict(zip(losses, torch.stack(logged).mean(dim=0).tolist(), strict=True))
