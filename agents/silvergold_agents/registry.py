"""From an agent's name to the agent."""

import dataclasses
import functools
import os
import re
import warnings
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any, TypeAlias

from silvergold_agents.interface import Agent, require_cpu
from silvergold_agents.model_file import ModelFile
from silvergold_agents.references import REFERENCE, call_named, import_named
from silvergold_env.game.rules import Rules, RulesLike
from silvergold_env.game.seeds import read_seed
from silvergold_env.io import fields, files

Factory: TypeAlias = Callable[..., Agent]

ENTRY_POINT_GROUP = "silvergold.agents"
# A released version never changes. A name without a version is the newest, which is listed last.
_OURS = {
    "random-v0": "silvergold_agents.players.simple:RandomAgent",
    "greedy-v0": "silvergold_agents.players.simple:GreedyAgent",
    "casual-v0": "silvergold_agents.players.heuristic:CasualAgent",
    "heuristic-v0": "silvergold_agents.players.heuristic:HeuristicAgent",
    "search-v0": "silvergold_agents.players.monte_carlo:SearchAgent",
    "ppo-v0": "ppo-v0.safetensors",
    "master-v0": "master-v0.safetensors",
    "optimal": "silvergold_agents.players.optimal:OptimalAgent",  # perfect play has no versions
}


@functools.cache
def _registered() -> dict[str, str]:
    ours = {name.partition("-")[0]: target for name, target in _OURS.items()} | _OURS
    others = {entry.name: f"{entry.module}:{entry.attr}" for entry in metadata.entry_points(group=ENTRY_POINT_GROUP)}
    return ours | {name: target for name, target in others.items() if not fields.match(name, ours)}


def names() -> list[str]:
    """The registered agents: ours, then those of the entry-point group `silvergold.agents`."""
    return list(_registered())


@dataclasses.dataclass(frozen=True)
class _Imported:
    """A factory by name, so that a worker process imports it for itself."""

    reference: str

    def __call__(self, **options: Any) -> Agent:
        agent = call_named(self.reference, **options)
        if not isinstance(agent, Agent):
            raise ValueError(f"{self.reference} returned {fields.quote(agent)}, which has no act(observations, masks)")
        return agent


@dataclasses.dataclass(frozen=True, eq=False)
class _Trained:
    """A factory that carries its model, so that a worker process needs no shared disk."""

    model: ModelFile
    device: str

    def __call__(self, **options: Any) -> Agent:
        from silvergold_agents.players.trained import agent_of

        return agent_of(self.model, device=self.device, **options)


@functools.cache
def _shipped_model(file: str) -> ModelFile:
    return dataclasses.replace(ModelFile.read(Path(__file__).with_name("weights") / file), name=Path(file).stem)


def _split_network(text: str, network: str | None) -> tuple[str, str | None]:
    with_network = None if Path(text).exists() else re.fullmatch(f"(.+)@({REFERENCE})", text)
    return (with_network[1], with_network[2]) if with_network else (text, network)


def path_of(name: str) -> Path | None:
    """The file or folder that an agent's name stands for, unless it is a registered name."""
    return None if fields.match(name, _registered()) else files.expanded(_split_network(name, None)[0])


def _find(name: str | os.PathLike[str], network: str | None) -> ModelFile | _Imported:
    if not isinstance(name, str | os.PathLike):
        raise ValueError(f"an agent's name must be text or a path, not {fields.quote(name)}")
    if registered := fields.match(name, _registered()):
        target = _registered()[registered]
        if any(Path(name).glob("*.safetensors")):
            warnings.warn(f"{name} is taken for the registered agent. For the folder, write ./{name}", stacklevel=4)
        return _Imported(target) if ":" in target else _shipped_model(target)
    text, network = _split_network(os.fspath(name), network)
    if text and files.expanded(text).exists():
        return ModelFile.read(text, network)
    if re.fullmatch(REFERENCE, text.strip()):
        import_named(text)
        return _Imported(text)
    newest = [each for each in _registered() if each not in _OURS or "-" not in each]
    raise ValueError(
        f"no agent, model file or run folder is named {fields.quote(text)}; {fields.suggest(text, newest)}"
    )


def resolve(name: str | os.PathLike[str], network: str | None = None, device: str = "cpu") -> Factory:
    """A picklable `factory(players=, rules=, seed=)`."""
    if isinstance(found := _find(name, network), ModelFile):
        return _Trained(found, device)
    require_cpu(device, f"{name} is not a model file")
    return found


def model_of(name: str, network: str | None = None) -> ModelFile:
    """The model behind a run folder, a model file or a shipped model's name."""
    if not isinstance(model := _find(name, network), ModelFile):
        raise ValueError(f"{name} has no weights")
    return model


def load(
    name: str | os.PathLike[str],
    players: int = 2,
    rules: RulesLike = "standard",
    seed: int | None = 0,
    network: str | None = None,
    device: str = "cpu",
) -> Agent:
    """An agent by its registered name, its model file or run folder, or `module:factory`.

    A model that was trained with a network of the user's own opens only if that network is named again, as
    `network="module:Class"` or as `PATH@module:Class`: a file never causes an import.
    """
    rules = Rules.load(rules)
    return resolve(name, network, device)(players=rules.check_players(players), rules=rules, seed=read_seed(seed))
