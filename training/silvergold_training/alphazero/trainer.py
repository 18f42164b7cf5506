"""Gumbel AlphaZero: play with search, teach the network what the search found, and again."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from silvergold_agents.networks.move_scores import MoveScores
from silvergold_agents.networks.scoring import Logits
from silvergold_training.alphazero.self_play import self_play
from silvergold_training.alphazero.settings import AlphaZero
from silvergold_training.run.history import Figures
from silvergold_training.run.rollout_trainer import RolloutTrainer


def alphazero_losses(scores: MoveScores, policies: Tensor, returns: Tensor, has_return: Tensor) -> dict[str, Tensor]:
    """The KL divergence from the search's improved policies (n, 2049), and the values' squared error."""
    wanted = policies[scores.games, scores.actions]
    return {
        "policy_loss": functional.kl_div(scores.log_probabilities(), wanted, reduction="sum") / scores.size,
        "value_loss": ((scores.values() - returns).square() * has_return).sum() / has_return.sum().clamp_min(1),
    }


class AlphaZeroTrainer(RolloutTrainer[AlphaZero]):
    def play_and_learn(self, seed: int) -> tuple[int, Figures]:
        network, objective = Logits(self.network, max(self.config.players)), self.config.objective
        assert objective is not None
        self.games.seat_opponents()
        with self.autocast():
            targets, simulations = self_play(self.games, network, objective, self.settings, np.random.default_rng(seed))

        def loss_of(rows: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
            observations, masks, *wanted = (torch.from_numpy(column[rows.numpy()]) for column in targets)
            losses = alphazero_losses(self.policy(observations, masks), *(each.to(self.device) for each in wanted))
            return losses["policy_loss"] + self.settings.value_weight * losses["value_loss"], losses

        moves = len(targets.returns)
        figures = {"simulations": simulations / moves, **self.learn(torch.arange(moves), loss_of)}
        return moves, figures | self.games.take_figures()
