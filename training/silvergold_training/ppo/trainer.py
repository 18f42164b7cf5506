"""A learner in the middle of a run: all that a checkpoint must hold."""

import copy
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.callbacks import BaseCallback
from torch import nn

from silvergold_agents.features.placement_settings import PlacementSettings
from silvergold_agents.interface import Agent
from silvergold_agents.model_file import ModelFile
from silvergold_agents.networks.placement import Logits, PlacementNetwork, build_own_network, set_weights, weights_of
from silvergold_agents.players.policy import PolicyAgent
from silvergold_agents.registry import model_of, resolve
from silvergold_env.game.rules import Rules
from silvergold_env.game.seeds import agent_seed, derive_seed
from silvergold_env.io import fields
from silvergold_training.ppo.selfplay import SelfPlayPPO
from silvergold_training.run.config import POOL, SELF, Config
from silvergold_training.run.games import Table, Tables
from silvergold_training.sb3.policies import model_file


def choose_device(config: Config) -> torch.device:
    """`auto` keeps our network on the CPU: its inputs are computed there, and its layers are tiny."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if config.device == "auto":
        return torch.device("cuda" if present["cuda"] and isinstance(config.network, str) else "cpu")
    if not present[config.device]:
        raise ValueError(f"device is {config.device}, but torch finds no such device here; use cpu or auto")
    return torch.device(config.device)


class _BeforeRollout(BaseCallback):
    def __init__(self, call: Callable[[], None]) -> None:
        super().__init__()
        self._call = call

    def _on_rollout_start(self) -> None:
        self._call()

    def _on_step(self) -> bool:
        return True


class Learner:
    """PPO with its games and its pool. It draws on torch's global generator, so use it inside `fork_rng`.

    Every generator but the games' is seeded anew for each rollout from the run's seed and the step count. So a
    checkpoint between rollouts holds no generator's state, and goes on exactly, a named opponent's luck included.
    """

    def __init__(self, config: Config) -> None:
        self.config = config
        torch.manual_seed(derive_seed(config.seed, "network"))
        if isinstance(config.network, str):
            self.network = build_own_network(config.network, *config.tables[0])
        else:
            self.network = PlacementNetwork(config.rules[0], **vars(config.network))
        self.tables = Tables(config)
        self.ppo = SelfPlayPPO(config, self.network, self.tables, choose_device(config))
        self._pool: list[dict[str, np.ndarray]] = []
        self._pooled_at = 0
        self._past_self: nn.Module = copy.deepcopy(self.network)
        with fields.within("opponent"):
            self._named = None if config.opponent in (SELF, POOL) else resolve(config.opponent)
            for players, rules in config.tables if self._named else ():
                self._named(players=players, rules=rules, seed=0)  # type: ignore[misc]
        # A move in a game that is thrown away shows up a faulty reward function before anything is written.
        trial = Table(1, *config.tables[0], 0, config.changed({"opponent": SELF}))
        trial.step(trial.batch.masks.argmax(axis=1))

    @property
    def steps(self) -> int:
        return self.ppo.num_timesteps

    def take_first_weights(self) -> None:
        if self.config.start_from is None:
            return
        network = self.config.network
        with fields.within("start_from"):
            model = model_of(self.config.start_from, network if isinstance(network, str) else None)
            settings = vars(PlacementSettings()) | dict(model.settings)
            if model.kind == "placement" and isinstance(network, PlacementSettings) and settings != vars(network):
                changes = (f"--set network.{k}={v}" for k, v in settings.items() if vars(network).get(k) != v)
                raise ValueError(f"its network is not the config's: add {' '.join(changes)}")
            set_weights(self.network, model.weights)

    def agent(self, rules: Rules) -> Agent:
        return PolicyAgent(Logits(self.network), rules)

    def model(self) -> ModelFile:
        reference = self.config.network if isinstance(self.config.network, str) else None
        return model_file(self.network, list(dict.fromkeys(self.config.tables)), reference)

    def learn(self, between_rollouts: Callable[[], None]) -> None:
        """Train to the config's steps. `between_rollouts` is called before each, when a checkpoint can be taken."""

        def before_rollout() -> None:
            between_rollouts()
            seed = derive_seed(self.config.seed, "rollout", self.steps)
            torch.manual_seed(seed)
            self._seat_opponents(seed)

        if self.steps < self.config.steps:
            remaining = self.config.steps - self.steps
            self.ppo.learn(remaining, _BeforeRollout(before_rollout), None, reset_num_timesteps=False)  # type: ignore[arg-type]

    def _seat_opponents(self, seed: int) -> None:
        if (named := self._named) is not None:
            self.tables.seat_opponents(
                lambda players, rules: named(players=players, rules=rules, seed=agent_seed(seed))
            )
        elif self.config.opponent == POOL:
            if not self._pool or self.steps - self._pooled_at >= self.config.pool.every:
                self._pool, self._pooled_at = (
                    [*self._pool, weights_of(self.network)][-self.config.pool.size :],
                    self.steps,
                )
            set_weights(self._past_self, self._pool[seed % len(self._pool)])
            self.tables.seat_opponents(lambda _, rules: PolicyAgent(Logits(self._past_self), rules))

    def state(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """Arrays, and data for JSON."""
        moments = self.ppo.policy.optimizer.state_dict()["state"]
        groups = {
            "network": weights_of(self.network),
            **{f"pool {index}": weights for index, weights in enumerate(self._pool)},
            **{
                f"optimiser {index}": {k: v.cpu().numpy() for k, v in state.items()} for index, state in moments.items()
            },
        }
        arrays = {f"{group}/{name}": array for group, members in groups.items() for name, array in members.items()}
        counts = {
            "steps": self.steps,
            "updates": self.ppo._n_updates,
            "pool": len(self._pool),
            "pooled_at": self._pooled_at,
        }
        return arrays, {**counts, "tables": self.tables.snapshot()}

    def restore(self, arrays: Mapping[str, np.ndarray], data: Mapping[str, Any]) -> None:
        groups: dict[str, dict[str, np.ndarray]] = {}
        for key, array in arrays.items():
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = array
        set_weights(self.network, groups["network"])
        self._pool, self._pooled_at = [groups[f"pool {index}"] for index in range(data["pool"])], data["pooled_at"]
        moments = {
            int(group.removeprefix("optimiser ")): {name: torch.tensor(array) for name, array in members.items()}
            for group, members in groups.items()
            if group.startswith("optimiser ")
        }
        optimiser = self.ppo.policy.optimizer
        optimiser.load_state_dict({**optimiser.state_dict(), "state": moments})
        self.ppo.num_timesteps, self.ppo._n_updates = data["steps"], data["updates"]
        self.tables.restore(data["tables"])
