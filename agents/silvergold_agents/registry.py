"""From an agent's name to the agent."""

import dataclasses
import functools
import os
import re
import sys
import warnings
from importlib import metadata
from pathlib import Path
from typing import Any

from silvergold_agents.code_digest import code_digest, digest_of, note_as_imported
from silvergold_agents.interface import Agent, require_cpu
from silvergold_agents.model_file import ModelFile, sb3_advice
from silvergold_agents.references import REFERENCE, call_named
from silvergold_agents.search_suffix import searchable, split_search
from silvergold_env.game.rules import Rules, RulesLike
from silvergold_env.game.seeds import read_seed
from silvergold_env.io import extras, fields, files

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
    "td-v0": "td-v0.safetensors",
    "master-v0": "master-v0.safetensors",
    "master-v1": "master-v1.safetensors",
    "optimal": "silvergold_agents.players.optimal:OptimalAgent",  # perfect play has no versions
}
SHIPPED = tuple(_OURS)
_NEWEST = {name.partition("-")[0]: name for name in _OURS}


@functools.cache
def _registered() -> dict[str, str]:
    ours = {name: _OURS[newest] for name, newest in _NEWEST.items()} | _OURS
    others = {entry.name: f"{entry.module}:{entry.attr}" for entry in metadata.entry_points(group=ENTRY_POINT_GROUP)}
    return ours | {name: target for name, target in others.items() if not fields.match(name, ours)}


def names() -> list[str]:
    """The registered agents: ours, then those of the entry-point group `silvergold.agents`."""
    return list(_registered())


@dataclasses.dataclass(frozen=True)
class _Name:
    """What a name says, before anything is read or imported. It has one of the first three."""

    registered: str | None = None  # with its version
    reference: str | None = None
    path: Path | None = None
    is_zip: bool = False
    network: str | None = None
    simulations: int = 0

    def __str__(self) -> str:
        path = self.path and f"{_SB3 * self.is_zip}{os.path.abspath(self.path)}"  # noqa: PTH100 (a link stays one)
        suffixes = f"@{self.network}" * bool(self.network) + f"+search:{self.simulations}" * bool(self.simulations)
        return f"{self.registered or self.reference or path}{suffixes}"

    @property
    def imports(self) -> list[str]:
        return list(filter(None, [self.reference, self.network, f"{_SB3}{self.path}" * self.is_zip]))


def _parse(name: str | os.PathLike[str], network: str | None = None) -> _Name:
    if not isinstance(name, str | os.PathLike):
        advice = ". For a Stable-Baselines3 model, call from_sb3(model)" * is_sb3_model(name)
        raise ValueError(f"an agent's name must be text or a path, not {fields.quote(name)}{advice}")
    text, simulations = split_search(name) if isinstance(name, str) else (os.fspath(name), 0)
    if isinstance(name, str) and text.lstrip().lower().startswith(_SB3):
        path = files.expanded(text.lstrip()[len(_SB3) :])
        if not path.is_file() and Path(f"{path}.zip").is_file():  # as in Stable-Baselines3, it may be left out
            path = Path(f"{path}.zip")
        return _Name(path=path, is_zip=True, simulations=simulations)
    if isinstance(name, str) and (registered := fields.match(text, _registered())):
        return _Name(registered=_NEWEST.get(registered, registered), simulations=simulations)
    if not Path(text).exists() and (with_network := re.fullmatch(f"(.+)@({REFERENCE})", text)):
        text, network = with_network[1], with_network[2]
    if re.fullmatch(REFERENCE, text.strip()) and not files.expanded(text).exists():
        return _Name(reference=text.strip(), simulations=simulations)
    if not text:
        raise _unknown(text)
    return _Name(path=files.expanded(text), network=network, simulations=simulations)


def _unknown(text: str) -> ValueError:
    newest = [each for each in _registered() if each not in _OURS or "-" not in each]
    return ValueError(
        f"no agent, model file or run folder is named {fields.quote(text)}; {fields.suggest(text, newest)}"
    )


def full_name(name: str | os.PathLike[str]) -> str:
    """A name that means the same in any folder and in later releases. Nothing is read or imported."""
    parsed = _parse(name)
    return os.fspath(name) if parsed.path and not parsed.path.exists() else str(parsed)


def imports_of(name: str | os.PathLike[str]) -> list[str]:
    """The user's code that an agent's name would run."""
    return _parse(name).imports


def path_of(name: str | os.PathLike[str]) -> Path | None:
    """The file or folder that an agent's name stands for, if any."""
    return _parse(name).path


@dataclasses.dataclass(frozen=True, eq=False)
class ResolvedAgent:
    """What a name stood for when it was looked up. Call it with `players`, `rules` and `seed` to make an agent.

    It carries the weights, so a file that changes later changes nothing, and a worker process needs no shared disk.
    """

    _name: _Name
    name: str  # with its version, or with an absolute path
    source: ModelFile | bytes | str = dataclasses.field(repr=False)  # a model, an SB3 zip, or `module:factory`
    device: str = "cpu"

    @property
    def model(self) -> ModelFile | None:
        return self.source if isinstance(self.source, ModelFile) else None

    @property
    def simulations(self) -> int:
        return self._name.simulations

    @property
    def imports(self) -> list[str]:
        """The user's code that it runs."""
        return self._name.imports

    @functools.cached_property
    def digest(self) -> str:
        """It differs if the weights, the user's code or the search do. It is "" for code with no file."""
        if isinstance(self.source, bytes):
            return digest_of([self.source])
        if isinstance(self.source, str):
            parts = [self.name, self.name if self.name in _OURS else code_digest(self.source)]
        else:
            model = self.source
            parts = [model.digest, repr((self.simulations, self.simulations and model.objective))]
            parts += [model.network, code_digest(model.network)] if model.network else []
        return digest_of(part.encode() for part in parts) if all(parts) else ""

    def to_bytes(self) -> bytes | None:
        """What `resolve` needs as `data` to give this again without the file. Code and shipped models need nothing."""
        if isinstance(self.source, str) or self._name.registered:
            return None
        return self.source if isinstance(self.source, bytes) else self.source.to_bytes()

    def __call__(self, players: int = 2, rules: RulesLike = "standard", seed: int | None = 0) -> Agent:
        if isinstance(self.source, ModelFile):
            from silvergold_agents.trained import agent_of

            return agent_of(self.source, players, rules, seed, self.device, self.simulations)
        if isinstance(self.source, bytes):
            extras.require("train", self.imports[0], only="sb3_contrib")
            from silvergold_agents.players.sb3_model import agent_of_zip

            with fields.within(self.imports[0]):
                return agent_of_zip(self.source, players, self.device)
        agent = call_named(self.source, players=players, rules=Rules.load(rules), seed=seed)
        if not isinstance(agent, Agent):
            raise ValueError(f"{self.source} returned {fields.quote(agent)}, which has no act(observations, masks)")
        return agent


@functools.cache
def _shipped_model(file: str) -> ModelFile:
    return dataclasses.replace(ModelFile.read(Path(__file__).with_name("weights") / file), name=Path(file).stem)


def _read(name: _Name, data: bytes | None = None) -> ModelFile | bytes | str:
    if name.registered:
        target = _registered()[name.registered]
        return target if ":" in target else _shipped_model(target)
    if name.path is None:
        return str(name.reference)
    if data is not None:
        with fields.within(name):
            return data if name.is_zip else ModelFile.from_bytes(data, str(name.path), name.network)
    if name.is_zip:
        with fields.within(name.path):
            return files.read_bytes(name.path, sys.maxsize)
    if name.path.exists():
        return ModelFile.read(name.path, name.network)
    if Path(f"{name.path}.zip").is_file():
        raise ValueError(f"{name.path}.zip is not one of our model files. {sb3_advice(name.path)}")
    raise _unknown(str(name.path))


def resolve(
    name: str | os.PathLike[str] | ResolvedAgent,
    network: str | None = None,
    device: str = "cpu",
    data: bytes | None = None,
) -> ResolvedAgent:
    """Look a name up once. The arguments are those of `load`, and `data` stands in for the file that it names."""
    if isinstance(name, ResolvedAgent):
        if network is not None or device not in ("cpu", name.device):
            raise ValueError(f"{name.name} is resolved already: give its network and device to resolve")
        return name
    parsed = _parse(name, network)
    typed = split_search(name)[0] if isinstance(name, str) else name
    if parsed.registered and any(Path(typed).glob("*.safetensors")):
        warnings.warn(f"{typed} is taken for the registered agent. For the folder, write ./{typed}", stacklevel=3)
    if network not in (None, parsed.network):
        raise ValueError(f"network={network} has no effect on {typed}, so leave it out")
    source = _read(parsed, data)
    if reference := parsed.reference or parsed.network:
        note_as_imported(reference)
    if parsed.simulations:
        source = searchable(source, typed)
    elif isinstance(source, str):
        require_cpu(device, f"{typed} is not a model file")
    return ResolvedAgent(parsed, str(parsed), source, device)


def model_of(name: str | os.PathLike[str], network: str | None = None) -> ModelFile:
    """The model behind a run folder, a model file or a shipped model's name."""
    parsed = _parse(name, network)
    if parsed.simulations:
        raise ValueError(f"+search has no weights of its own, so leave it out of {name}")
    if not isinstance(model := _read(parsed), ModelFile):
        raise ValueError(f"{name} has no weights" + " in our format" * parsed.is_zip)
    return model


def load(
    name: str | os.PathLike[str] | ResolvedAgent,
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
