"""From an agent's name to the agent."""

import dataclasses
import functools
import os
import re
import sys
import warnings
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any, TypeAlias

from silvergold_agents.interface import Agent, require_cpu
from silvergold_agents.model_file import ModelFile, sb3_advice
from silvergold_agents.references import REFERENCE, call_named, import_named
from silvergold_agents.search_suffix import searchable, split_search
from silvergold_env.game.rules import Rules, RulesLike
from silvergold_env.game.seeds import read_seed
from silvergold_env.io import extras, fields, files

Factory: TypeAlias = Callable[..., Agent]

ENTRY_POINT_GROUP = "silvergold.agents"
_SB3 = "sb3:"  # the user's consent to unpickle the file that follows
# A released version never changes. A name without a version is the newest, which is listed last.
_OURS = {
    "random-v0": "silvergold_agents.players.simple:RandomAgent",
    "greedy-v0": "silvergold_agents.players.simple:GreedyAgent",
    "casual-v0": "silvergold_agents.players.heuristic:CasualAgent",
    "heuristic-v0": "silvergold_agents.players.heuristic:HeuristicAgent",
    "search-v0": "silvergold_agents.players.monte_carlo:SearchAgent",
    "ppo-v0": "ppo-v0.safetensors",
    "ppo-v1": "ppo-v1.safetensors",
    "planes-v0": "planes-v0.safetensors",
    "master-v0": "master-v0.safetensors",
    "master-v1": "master-v1.safetensors",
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
    simulations: int = 0

    def __call__(self, **options: Any) -> Agent:
        from silvergold_agents.trained import agent_of

        return agent_of(self.model, device=self.device, simulations=self.simulations, **options)


@dataclasses.dataclass(frozen=True, eq=False)
class _Zipped:
    """A factory that carries a Stable-Baselines3 zip."""

    name: str
    data: bytes = dataclasses.field(repr=False)
    device: str = "cpu"

    def __call__(self, players: int, **options: Any) -> Agent:
        extras.require("train", self.name, only="sb3_contrib")
        from silvergold_agents.players.sb3_model import agent_of_zip

        with fields.within(self.name):
            return agent_of_zip(self.data, players, self.device)


def _zip_of(name: str | os.PathLike[str]) -> Path | None:
    """The file of a name with the prefix. As in Stable-Baselines3, `.zip` may be left out."""
    if not isinstance(name, str) or not name.lstrip().lower().startswith(_SB3):
        return None
    path = files.expanded(name.lstrip()[len(_SB3) :])
    return Path(f"{path}.zip") if not path.is_file() and Path(f"{path}.zip").is_file() else path


@functools.cache
def _shipped_model(file: str) -> ModelFile:
    return dataclasses.replace(ModelFile.read(Path(__file__).with_name("weights") / file), name=Path(file).stem)


def _split_network(text: str, network: str | None) -> tuple[str, str | None]:
    with_network = None if Path(text).exists() else re.fullmatch(f"(.+)@({REFERENCE})", text)
    return (with_network[1], with_network[2]) if with_network else (text, network)


def path_of(name: str) -> Path | None:
    """The file or folder that an agent's name stands for, unless it is a registered name."""
    if fields.match(name := split_search(name)[0], _registered()):
        return None
    return _zip_of(name) or files.expanded(_split_network(name, None)[0])


def _find(name: str | os.PathLike[str], network: str | None) -> ModelFile | _Imported | _Zipped:
    if not isinstance(name, str | os.PathLike):
        advice = ". For a Stable-Baselines3 model, call from_sb3(model)" * is_sb3_model(name)
        raise ValueError(f"an agent's name must be text or a path, not {fields.quote(name)}{advice}")
    if path := _zip_of(name):
        with fields.within(path):
            return _Zipped(str(name), files.read_bytes(path, sys.maxsize))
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
    if text and files.expanded(f"{text}.zip").is_file():
        raise ValueError(f"{text}.zip is not one of our model files. {sb3_advice(text)}")
    newest = [each for each in _registered() if each not in _OURS or "-" not in each]
    raise ValueError(
        f"no agent, model file or run folder is named {fields.quote(text)}; {fields.suggest(text, newest)}"
    )


def resolve(name: str | os.PathLike[str], network: str | None = None, device: str = "cpu") -> Factory:
    """A picklable `factory(players=, rules=, seed=)`."""
    name, simulations = split_search(name) if isinstance(name, str) else (name, 0)
    found = _find(name, network)
    if simulations:
        return _Trained(searchable(found, name), device, simulations)
    if isinstance(found, ModelFile):
        return _Trained(found, device)
    if isinstance(found, _Zipped):
        return dataclasses.replace(found, device=device)
    require_cpu(device, f"{name} is not a model file")
    return found


def model_of(name: str, network: str | None = None) -> ModelFile:
    """The model behind a run folder, a model file or a shipped model's name."""
    if not isinstance(model := _find(name, network), ModelFile):
        raise ValueError(f"{name} has no weights" + " in our format" * isinstance(model, _Zipped))
    return model


def load(
    name: str | os.PathLike[str],
    players: int = 2,
    rules: RulesLike = "standard",
    seed: int | None = 0,
    network: str | None = None,
    device: str = "cpu",
) -> Agent:
    """Make an agent from its name.

    Args:
        name: A registered name, a model file, a run folder, `module:factory`, or `sb3:PATH` for a Stable-Baselines3
            zip, which is then unpickled. After a model's name, `+search` or `+search:SIMULATIONS` makes it search.
        players: The number of seats in its games.
        rules: The rules of its games: a preset's name, a YAML file, a mapping or a `Rules`.
        seed: The seed of its random choices, or None for a fresh one.
        network: `module:Class` of the user's own network that the model was trained with. A file never causes an
            import, so such a model opens only with this, or as `PATH@module:Class`.
        device: Where a model that plays with torch runs, such as `cuda`. Other agents take only `cpu` and `auto`.
    """
    rules = Rules.load(rules)
    return resolve(name, network, device)(players=rules.check_players(players), rules=rules, seed=read_seed(seed))


def is_sb3_model(thing: object) -> bool:
    """Whether it is a model or a policy of Stable-Baselines3, which need not be installed."""
    return any(kind.__module__.startswith("stable_baselines3.") for kind in type(thing).__mro__)


def from_sb3(model: Any) -> Agent:
    """A Stable-Baselines3 or sb3-contrib model as an agent, which plays the allowed move that the model likes best.

    Args:
        model: An algorithm such as `MaskablePPO`, `PPO` or `DQN`, or its policy. It may read the planes as they are,
            with channels last, flat, or in a dict with the mask. The agent shares its weights and its `VecNormalize`.
    """
    extras.require("train", "from_sb3", only="sb3_contrib")
    from silvergold_agents.players.sb3_model import agent_of_model

    return agent_of_model(model)
