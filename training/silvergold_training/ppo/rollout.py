"""Playing with the current policy, and keeping what happened."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from silvergold_agents.networks.move_scores import MoveScores
from silvergold_env import ACTIONS
from silvergold_training.ppo.settings import PPO
from silvergold_training.run.games import TrainingGames

Policy = Callable[[Tensor, Tensor], MoveScores]

# A first move has hundreds of placements, so memory would grow fast with the games that are scored at once.
_GAMES_AT_ONCE = {"cpu": 256, "cuda": 4096, "mps": 1024}


class Rollout:
    """So many moves in each of so many games. Planes and masks stay bytes, on the device that reads them.

    There is one more turn than there are moves: the turn after the rollout gives the values to bootstrap from.
    """

    def __init__(self, moves: int, games: TrainingGames, device: torch.device) -> None:
        turns = moves + 1, len(games)
        self.observations = torch.zeros((*turns, *games.observation_shape), dtype=torch.int8, device=device)
        self.masks = torch.zeros((*turns, ACTIONS), dtype=torch.bool, device=device)
        self.actions = torch.zeros(turns, dtype=torch.int64, device=device)
        self.log_probs, self.q_values, self.values = torch.zeros((3, *turns), device=device)
        self.seats = np.zeros(turns, np.int64)
        self.rewards = np.zeros((moves, len(games), games.players), np.float32)
        self.done = np.zeros((moves, len(games)), bool)
        # The games write here. A GPU copies from pinned memory by itself, while Python goes on.
        self._staged = [
            torch.zeros(stored.shape[1:], dtype=stored.dtype, pin_memory=device.type == "cuda")
            for stored in (self.observations, self.masks)
        ]

    @torch.no_grad()
    def collect(self, games: TrainingGames, policy: Policy, ppo: PPO) -> None:
        """Play on from where the games stand, and overwrite the last rollout."""
        at_once = _GAMES_AT_ONCE[self.masks.device.type]
        observations, masks = self._staged
        for turn in range(len(self.seats)):
            games.write_turns(observations.numpy(), masks.numpy().view(np.int8), self.seats[turn])
            self.observations[turn].copy_(observations, non_blocking=observations.is_pinned())
            self.masks[turn].copy_(masks, non_blocking=masks.is_pinned())
            for first in range(0, len(games), at_once):
                self._choose(policy, ppo, (turn, slice(first, first + at_once)))
            actions = self.actions[turn].cpu().numpy()  # waits for the device, so the staged arrays are free again
            if turn < len(self.done):
                games.play(actions, self.rewards[turn], self.done[turn])

    def _choose(self, policy: Policy, ppo: PPO, place: tuple[int, slice]) -> None:
        """Sample a move in some games, and note its log-probability, its Q-value and the value of its turn.

        Then most moves that were not chosen are struck from the mask, so that the update skips them: those far less
        likely than the likeliest, and all but a uniform sample of the rest (sampling of alternatives, McFadden 1978).
        """
        scores = policy(self.observations[place], self.masks[place])
        chosen, probabilities = scores.sample(), scores.log_probabilities().exp()
        matters = probabilities >= ppo.prune * scores.max_by_game(probabilities)[scores.games]
        if ppo.alternatives:
            candidates = scores.sum_by_game(matters.float())[scores.games]
            matters &= torch.rand_like(probabilities) * candidates < ppo.alternatives
        matters[chosen] = True
        if ppo.prune or ppo.alternatives:
            masks = self.masks[place]
            masks[scores.games.to(masks.device), scores.actions.to(masks.device)] = matters.to(masks.device)
        probabilities *= matters
        probabilities /= scores.sum_by_game(probabilities)[scores.games]
        kept, q_values = matters.nonzero()[:, 0], torch.zeros_like(probabilities)
        q_values[kept] = scores.q_values(kept).float()
        self.actions[place], self.log_probs[place] = scores.actions[chosen], probabilities[chosen].log()
        self.q_values[place], self.values[place] = q_values[chosen], scores.sum_by_game(probabilities * q_values)
