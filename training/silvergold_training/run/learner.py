"""The network in training, with its optimiser, its device and its precision."""

import dataclasses
from collections.abc import Mapping

import numpy as np
import torch
from torch import nn

from silvergold_agents.afterstate.policy import policy_weights
from silvergold_agents.interface import Agent
from silvergold_agents.model_file import ModelFile
from silvergold_agents.networks.devices import find_device, is_fast_in_bfloat16
from silvergold_agents.networks.loading import build_network, model_file, set_weights, settings_of, weights_of
from silvergold_agents.networks.policy_agent import PolicyAgent
from silvergold_agents.networks.scoring import Logits
from silvergold_agents.registry import model_of
from silvergold_env.game.rules import Rules
from silvergold_env.game.seeds import derive_seed
from silvergold_env.io import fields
from silvergold_training.run.config import Config
from silvergold_training.run.torch_state import seed_torch
from silvergold_training.run.workers import ALONE, Workers

ADAM = {"eps": 1e-5, "betas": (0.9, 0.99), "fused": True}

Groups = dict[str, dict[str, np.ndarray]]


def choose_device(config: Config, workers: Workers = ALONE) -> torch.device:
    """`auto` keeps a network of hand-made features on the CPU: they are computed there, and its layers are tiny."""
    stays = config.device == "auto" and config.network_choice.reads_features
    device = find_device("cpu" if stays else config.device)
    return torch.device("cuda", workers.local_rank % torch.cuda.device_count()) if device.type == "cuda" else device


class Learner:
    def __init__(self, config: Config, workers: Workers = ALONE) -> None:
        self._config, self._choice, self._seats = config, config.network_choice, max(config.players)
        self.device = choose_device(config, workers)
        seed_torch(derive_seed(config.seed, "network"), self.device)
        self.network = self._build(config.rules[0])
        self.optimiser = torch.optim.Adam(self.network.parameters(), **ADAM)  # type: ignore[arg-type]
        gains = self._choice.kind == "island" and is_fast_in_bfloat16(self.device)
        self.in_bfloat16 = gains if config.precision == "auto" else config.precision == "bfloat16"

    def _build(self, rules: Rules) -> nn.Module:
        with fields.within("network"):
            return build_network(self._choice.kind, self._choice.settings, self._seats, rules).to(self.device)

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.in_bfloat16)

    def start_from(self, name: str) -> None:
        """Take another model's weights."""
        with fields.within("start_from"):
            model = model_of(name, self._choice.reference)
            ours = settings_of(self.network) if model.kind == self._choice.kind else {}
            if changes := [f"--set network.{k}={v}" for k, v in model.settings.items() if ours.get(k, v) != v]:
                raise ValueError(f"its network is not the config's: add {' '.join(changes)}")
            needs_a_head = (model.kind, self._choice.kind) == ("afterstate", "afterstate-policy")
            set_weights(self.network, policy_weights(model.weights) if needs_a_head else model.weights)

    def agent(self, rules: Rules, network: nn.Module | None = None) -> Agent:
        """An agent that plays the likeliest moves of the network as it learns, or of a copy of it.

        A network knows the shapes of its cards, so for other shapes the agent gets a new one with today's weights.
        """
        network = self.network if network is None else network
        if rules.shapes != self._config.rules[0].shapes:
            weights, network = weights_of(network), self._build(rules)
            set_weights(network, weights)
        return PolicyAgent(Logits(network, self._seats if self._choice.reference else 1), rules)

    def model(self) -> ModelFile:
        trained_for = list(dict.fromkeys(self._config.tables))
        model = model_file(self.network, trained_for, self._choice.reference, self._choice.settings)
        return dataclasses.replace(model, objective=self._config.objective)

    def state(self) -> Groups:
        moments = self.optimiser.state_dict()["state"]
        return {"network": weights_of(self.network)} | {
            f"optimiser {index}": {name: tensor.float().cpu().numpy() for name, tensor in state.items()}
            for index, state in moments.items()
        }

    def restore(self, groups: Mapping[str, Mapping[str, np.ndarray]]) -> None:
        set_weights(self.network, groups["network"])
        moments = {
            int(group.removeprefix("optimiser ")): {name: torch.tensor(array) for name, array in members.items()}
            for group, members in groups.items()
            if group.startswith("optimiser ")
        }
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": moments})
