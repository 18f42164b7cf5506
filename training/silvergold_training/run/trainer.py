"""The base of every algorithm's trainer. The loop gives it a run folder, resuming, workers and evaluation."""

import abc
import dataclasses
import pkgutil
from collections.abc import Mapping, Sequence
from typing import Any, Generic, TypeAlias, TypeVar

import torch
from torch import Tensor, nn

from silvergold_agents.interface import Agent
from silvergold_agents.model_file import ModelFile
from silvergold_agents.networks.devices import find_device, is_fast_in_bfloat16
from silvergold_agents.networks.loading import build_network, model_file, set_weights, weights_of
from silvergold_agents.trained import agent_of
from silvergold_env.game.rules import Rules
from silvergold_env.game.seeds import derive_seed
from silvergold_env.io import fields
from silvergold_training.algorithms import ALGORITHMS
from silvergold_training.config.agents import NamedAgents
from silvergold_training.config.config import AUTO, AlgorithmSettings, Config
from silvergold_training.run.history import Figures, means
from silvergold_training.run.league import League
from silvergold_training.run.torch_state import ADAM, seed_torch
from silvergold_training.run.workers import ALONE, Arrays, Workers

Groups: TypeAlias = dict[str, Arrays]  # arrays in a checkpoint, by the part of the trainer that they belong to
SettingsT = TypeVar("SettingsT", bound=AlgorithmSettings)


def choose_device(config: Config, workers: Workers = ALONE) -> torch.device:
    """`auto` keeps a network on the CPU if its inputs are computed there."""
    stays = config.device == AUTO and not config.network.kind.in_torch_alone
    device = find_device("cpu" if stays else config.device)
    return torch.device("cuda", workers.local_rank % torch.cuda.device_count()) if device.type == "cuda" else device


class Trainer(abc.ABC, Generic[SettingsT]):
    """One worker's part of a run. An algorithm writes `play_and_learn`, and overrides what else it does differently.

    It draws on torch's global generator, so use it inside `own_torch_state`. That generator and the opponents' are
    seeded anew for each rollout, from the run's seed and the step count. So a checkpoint holds none of their states.
    """

    def __init__(self, config: Config, workers: Workers = ALONE, agents: NamedAgents | None = None) -> None:
        self.config, self.workers, self.steps = config, workers, 0
        self.device = choose_device(config, workers)
        gains = config.network.kind.gains_from_bfloat16 and is_fast_in_bfloat16(self.device)
        self.in_bfloat16 = gains if config.precision == AUTO else config.precision == "bfloat16"
        seed_torch(derive_seed(config.seed, "network"), self.device)
        with fields.within("network"):
            self.network = self.make_network().to(self.device)
        self.optimiser = self.make_optimiser()
        self._full_rates = [group["lr"] for group in self.optimiser.param_groups]
        self.league = League(config, NamedAgents() if agents is None else agents, self.agent)

    @property
    def settings(self) -> SettingsT:
        return self.config.learning

    @abc.abstractmethod
    def play_and_learn(self, seed: int) -> tuple[int, Figures]:
        """The algorithm itself, for one rollout. The seed is this worker's own.

        Returns the moves that the learner made in this worker, and the figures that are logged as `train/NAME`.
        """

    def make_network(self) -> nn.Module:
        config = self.config
        return build_network(config.network.name, config.network.settings, max(config.players), config.rules[0])

    def make_optimiser(self) -> torch.optim.Optimizer:
        """The rate of each of its parameter groups then follows the `schedule`."""
        return torch.optim.Adam(self.network.parameters(), self.settings.learning_rate, **ADAM)

    @property
    def exported(self) -> nn.Module:
        """The network that is saved, evaluated and pooled. It might be an average of the one that learns."""
        return self.network

    def start_from(self, model: ModelFile) -> None:
        """Take another model's weights."""
        network = self.config.network
        set_weights(self.network, model.weights if network.reference else network.kind.weights_from(model))

    def begin(self) -> None:
        """Called in every worker of a new run, once `network` has its first weights."""

    def model(self) -> ModelFile:
        config = self.config
        tables = list(dict.fromkeys(config.tables))
        model = model_file(self.exported, tables, config.network.reference, config.network.settings)
        return dataclasses.replace(model, network=config.network.reference, objective=config.objective)

    def agent(self, players: int, rules: Rules, weights: Arrays | None = None) -> Agent:
        """The model as it plays once it is saved, with today's weights or with a past self's."""
        model = self.model()
        expected = [*model.trained_for, (players, rules)]  # so that it does not warn of `evaluation.rules`
        model = dataclasses.replace(model, weights=weights or model.weights, trained_for=expected)
        device = self.device if self.config.network.kind.in_torch_alone else "cpu"
        return agent_of(model, players, rules, device=str(device))

    def iterate(self) -> Figures:
        """Play one rollout and learn from it. Returns the means of all the workers' figures."""
        seed = derive_seed(self.config.seed, "rollout", self.steps, self.workers.rank)
        seed_torch(seed, self.device)
        self.league.begin_rollout(self.steps, seed, self.exported)
        for group, rate in zip(self.optimiser.param_groups, self._full_rates, strict=True):
            group["lr"] = self.annealing * rate
        learning_rate = self.annealing * self.settings.learning_rate

        played = self.play_and_learn(seed)

        moves, figures, results = zip(*self.workers.exchange([*played, self.league.results]), strict=True)
        self.steps += sum(moves)
        self.workers.share_buffers(self.network)
        return {"learning_rate": learning_rate, **means(figures), **self.league.end_rollout(results)}

    @property
    def annealing(self) -> float:
        """The schedule's factor at this point of the run."""
        remaining = 1 - self.steps / self.config.steps
        return {"constant": 1.0, "linear": remaining, "stable-decay": min(2 * remaining, 1.0)}[self.settings.schedule]

    def descend(self, loss: Tensor, max_grad_norm: float | None = None) -> None:
        """One gradient step, on the mean of all the workers' gradients. Each worker must take as many."""
        parameters = [each for group in self.optimiser.param_groups for each in group["params"] if each.requires_grad]
        self.optimiser.zero_grad()
        loss.backward()
        self.workers.average_gradients(parameters)
        if max_grad_norm is not None:
            nn.utils.clip_grad_norm_(parameters, max_grad_norm, foreach=not loss.is_mps)
        self.optimiser.step()

    def state(self) -> tuple[Groups, dict[str, Any]]:
        """What a checkpoint holds: arrays, and data for JSON. Every worker is asked at once, and the lead's is kept.

        What differs from worker to worker goes through `workers.exchange` or `workers.gather`.
        """
        groups = {"network": weights_of(self.network)} | {
            f"optimiser {index}": {name: tensor.float().cpu().numpy() for name, tensor in moments.items()}
            for index, moments in self.optimiser.state_dict()["state"].items()
        }
        pooled, pool = self.league.state()
        return groups | numbered("pool", pooled), {"steps": self.steps, "pool": pool}

    def restore(self, groups: Groups, data: Mapping[str, Any]) -> None:
        """Go on from a `state`, which any number of workers may have made. Each worker gets all of it."""
        set_weights(self.network, groups["network"])
        moments = {
            int(group.removeprefix("optimiser ")): {name: torch.tensor(array) for name, array in members.items()}
            for group, members in groups.items()
            if group.startswith("optimiser ")
        }
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": moments})
        self.league.restore(listed("pool", groups), data["pool"])
        self.steps = data["steps"]


def numbered(name: str, parts: Sequence[Arrays]) -> Groups:
    """Several sets of arrays as groups of a checkpoint, which `listed` finds again."""
    return {f"{name} {index}": part for index, part in enumerate(parts)}


def listed(name: str, groups: Groups) -> list[Arrays]:
    return [groups[f"{name} {index}"] for index in range(sum(key.startswith(f"{name} ") for key in groups))]


def trainer_of(config: Config, workers: Workers = ALONE, agents: NamedAgents | None = None) -> Trainer:
    return pkgutil.resolve_name(ALGORITHMS[config.algorithm].trainer)(config, workers, agents)
