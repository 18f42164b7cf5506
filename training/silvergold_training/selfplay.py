"""`MaskablePPO` for a learner that holds several seats. `learn` and `train` are sb3-contrib's own."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from torch import nn

from silvergold_env import ACTIONS
from silvergold_env.engine.records import MAX_PLAYERS
from silvergold_training.advantages import seat_advantages
from silvergold_training.config import Config
from silvergold_training.policy import PlacementPolicy
from silvergold_training.tables import Tables


class SeatBuffer(RolloutBuffer):
    """A rollout with a reward for every seat. Masks stay bytes: the stock buffer's floats take 8 KB a move."""

    def reset(self) -> None:
        moves, games = self.buffer_size, self.n_envs
        # One more turn than moves: the turn after the rollout gives the values to bootstrap from.
        self.observations = np.zeros((moves + 1, games, *self.obs_shape), np.int8)  # type: ignore[arg-type]
        self.masks = np.zeros((moves + 1, games, ACTIONS), np.int8)
        self.seats = np.zeros((moves + 1, games), np.int64)
        self.actions = np.zeros((moves, games), np.int64)
        self.rewards = np.zeros((moves, games, MAX_PLAYERS), np.float32)
        self.done = np.zeros((moves, games), bool)
        self.values, self.log_probs = np.zeros((2, moves, games), np.float32)

    def compute_seat_advantages(self, last_values: np.ndarray) -> None:
        self.advantages = seat_advantages(
            self.rewards,
            self.values,
            self.seats[:-1],
            self.done,
            last_values,
            self.seats[-1],
            self.gamma,
            self.gae_lambda,
        )
        self.returns = self.advantages + self.values

    def get(self, batch_size: int | None = None) -> Iterator[Any]:  # type: ignore[override]
        size = self.actions.size
        for part in np.array_split(torch.randperm(size).numpy(), max(size // (batch_size or size), 1)):
            chosen = np.divmod(part, self.n_envs)
            numbers = (self.actions, self.values, self.log_probs, self.advantages, self.returns)
            # Planes and masks stay on the CPU, where our network computes its inputs.
            yield MaskableRolloutBufferSamples(
                torch.from_numpy(self.observations[chosen]),
                *(self.to_torch(array[chosen]) for array in numbers),  # type: ignore[call-arg]
                action_masks=torch.from_numpy(self.masks[chosen]),
            )


class SelfPlayPPO(MaskablePPO):
    """Stock PPO would credit a move with the next player's reward and value. This credits each seat with its own."""

    def __init__(self, config: Config, network: nn.Module, tables: Tables, device: torch.device) -> None:
        ppo = config.ppo
        self._decays, self._entropy = ppo.schedule == "linear", ppo.entropy
        self._rollout_share = ppo.games * ppo.moves / config.steps
        super().__init__(
            PlacementPolicy,
            tables,
            learning_rate=lambda remaining: ppo.learning_rate * self._scheduled(remaining),
            n_steps=ppo.moves,
            batch_size=ppo.minibatch,
            n_epochs=ppo.epochs,
            gamma=ppo.gamma,
            gae_lambda=ppo.gae_lambda,
            clip_range=ppo.clip,
            vf_coef=ppo.value_weight,
            max_grad_norm=ppo.max_grad_norm,
            rollout_buffer_class=SeatBuffer,
            policy_kwargs={"rules": config.rules[0], "network": network.to(device)},
            device=device,
        )
        self.set_logger(Logger(None, []))

    def _scheduled(self, remaining: float) -> float:
        """Stable-Baselines3 counts a rollout as past before it learns from it, which would waste the last one."""
        return min(remaining + self._rollout_share, 1.0) if self._decays else 1.0

    def collect_rollouts(
        self, env: Any, callback: BaseCallback, rollout_buffer: Any, n_rollout_steps: int, use_masking: bool = True
    ) -> bool:
        tables: Tables = env
        buffer: SeatBuffer = rollout_buffer
        callback.on_rollout_start()
        self.policy.set_training_mode(False)
        for move in range(n_rollout_steps + 1):
            tables.write_turns(buffer.observations[move], buffer.masks[move], buffer.seats[move])
            with torch.no_grad():
                choice = self.policy(buffer.observations[move], action_masks=buffer.masks[move])
            actions, values, log_probs = (tensor.cpu().numpy().ravel() for tensor in choice)
            if move == n_rollout_steps:
                break
            buffer.actions[move], buffer.values[move], buffer.log_probs[move] = actions, values, log_probs
            tables.play(actions, buffer.rewards[move], buffer.done[move])
            self.num_timesteps += tables.num_envs
            if not callback.on_step():
                return False
        buffer.compute_seat_advantages(values)
        callback.on_rollout_end()
        return True

    def train(self) -> None:
        self.ent_coef = self._entropy * self._scheduled(self._current_progress_remaining)
        super().train()
