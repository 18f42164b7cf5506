"""The settings of a training run. `configs/default.yaml` says what each one means."""

import dataclasses
import functools
import math
import os
from collections.abc import Callable, Iterable, Mapping
from importlib import resources
from pathlib import Path
from typing import Any, Self, TypeAlias

from silvergold_agents.models import Table
from silvergold_agents.placement.inputs import Settings
from silvergold_env import fields, files
from silvergold_env.engine.records import MAX_PLAYERS
from silvergold_env.rules import PRESETS, Rules
from silvergold_env.seeds import read_seed

FORMAT = 1
SELF, POOL = "self", "pool"
DEVICES = ("auto", "cpu", "cuda", "mps")
_MAX_GAMES = 8192  # a checkpoint holds them all as JSON
_MAX_ROLLOUT = 2**21  # moves; each takes about 4 KB

Reader: TypeAlias = Callable[[Any, str], Any]


def _setting(default: Any, read: Reader) -> Any:
    return dataclasses.field(default=default, metadata={"read": read})


def _whole(low: int, high: float = math.inf) -> Reader:
    return functools.partial(fields.whole_number, low=low, high=high)


def _real(low: float = -math.inf, high: float = math.inf) -> Reader:
    def read(value: Any, key: str) -> float:
        if not low <= (number := fields.real_number(value, key)) <= high:
            raise ValueError(
                f"{key} must be {f'at least {low}' if high == math.inf else f'from {low} to {high}'}, not {number}"
            )
        return number

    return read


def _one_of(*names: str) -> Reader:
    return functools.partial(fields.choice, names=names)


def _name(value: Any, key: str) -> str:
    return fields.label(os.fspath(value) if isinstance(value, os.PathLike) else value, key, longest=4096)


def _optional(read: Reader) -> Reader:
    return lambda value, key: None if value is None else read(value, key)


def _several(read: Reader, least: int = 1) -> Reader:
    """One value or a list of them, as a tuple."""
    return lambda value, key: tuple(
        read(item, key)
        for item in fields.sequence(value if isinstance(value, list | tuple) else [value], key, least, 64)
    )


def _section(kind: Any) -> Reader:
    def read(value: Any, key: str) -> Any:
        with fields.within(key):
            return value if isinstance(value, kind) else kind(**fields.keyed(value or {}, "it", vars(kind())))

    return read


def _rules(value: Any, key: str) -> Rules:
    with fields.within(key):
        return Rules.load(value)


def _network(value: Any, key: str) -> Settings | str:
    return _name(value, key) if isinstance(value, str) else _section(Settings)(value, key)


class _Checked:
    """Passes each field of a frozen dataclass through its reader."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):  # type: ignore[arg-type]
            vars(self)[field.name] = field.metadata["read"](getattr(self, field.name), field.name)


@dataclasses.dataclass(frozen=True)
class Reward(_Checked):
    score: float = _setting(0.02, _real())
    outcome: float = _setting(1.0, _real())
    function: str | None = _setting(None, _optional(_name))


@dataclasses.dataclass(frozen=True)
class PPO(_Checked):
    games: int = _setting(256, _whole(1, _MAX_GAMES))
    moves: int = _setting(32, _whole(MAX_PLAYERS + 1))  # a seat needs two turns in a rollout to learn from one
    minibatch: int = _setting(256, _whole(2))
    epochs: int = _setting(1, _whole(1))
    learning_rate: float = _setting(3e-3, _real(0))
    schedule: str = _setting("linear", _one_of("linear", "constant"))
    gamma: float = _setting(1.0, _real(0, 1))
    gae_lambda: float = _setting(0.6, _real(0, 1))
    luck: float = _setting(0.25, _real(0, 1))
    prune: float = _setting(0.001, _real(0, 0.1))
    clip: float = _setting(0.2, _real(0))
    entropy: float = _setting(0.01, _real(0))
    value_weight: float = _setting(2.0, _real(0))
    max_grad_norm: float = _setting(0.5, _real(0))


@dataclasses.dataclass(frozen=True)
class Pool(_Checked):
    size: int = _setting(8, _whole(1, 1000))
    every: int = _setting(100_000, _whole(1))
    share: float = _setting(0.5, _real(0, 1))


@dataclasses.dataclass(frozen=True)
class Evaluation(_Checked):
    every: int = _setting(200_000, _whole(1))
    games: int = _setting(500, _whole(1, 1_000_000))
    opponents: tuple[str, ...] = _setting(("greedy", "heuristic"), _several(_name, least=0))


@dataclasses.dataclass(frozen=True)
class Config(_Checked):
    """Everything that decides a run. Sections may be given as mappings."""

    players: tuple[int, ...] = _setting((2,), _several(_whole(1, MAX_PLAYERS)))
    rules: tuple[Rules, ...] = _setting(("standard",), _several(_rules))
    steps: int = _setting(1_600_000, _whole(1))
    seed: int = _setting(0, lambda value, key: read_seed(fields.whole_number(value, key)))
    opponent: str = _setting(SELF, lambda value, key: fields.match(value, (SELF, POOL)) or _name(value, key))
    start_from: str | None = _setting(None, _optional(_name))
    device: str = _setting("auto", _one_of(*DEVICES))
    threads: int = _setting(1, _whole(1, 1024))
    checkpoint_seconds: float = _setting(30.0, _real(0))
    network: Settings | str = _setting(None, _network)
    reward: Reward = _setting(None, _section(Reward))
    ppo: PPO = _setting(None, _section(PPO))
    pool: Pool = _setting(None, _section(Pool))
    evaluation: Evaluation = _setting(None, _section(Evaluation))

    def __post_init__(self) -> None:
        super().__post_init__()
        for players, rules in self.tables:
            rules.check_players(players)
        if isinstance(self.network, str) and len(self.tables) > 1:
            raise ValueError("a network of your own trains on one number of players and one set of rules")
        if any(rules.shapes != self.rules[0].shapes for rules in self.rules):
            raise ValueError("rules that are trained together must have the same shapes")
        if self.ppo.games < len(self.tables):
            raise ValueError(f"ppo: games must be at least {len(self.tables)}, one for each table")
        if self.ppo.games * self.ppo.moves > _MAX_ROLLOUT:
            raise ValueError(f"ppo: games times moves must be at most {_MAX_ROLLOUT:,}, which takes about 8 GB")

    @property
    def tables(self) -> list[Table]:
        """Every number of players with every set of rules. One that is listed twice gets twice the games."""
        return [(players, rules) for rules in self.rules for players in self.players]

    def to_dict(self) -> dict[str, Any]:
        """Every setting, with users' rules written out, so that it stands without other files."""
        return {"format": FORMAT, **_plain(self)}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        if "format" in fields.mapping(data, "a config"):
            fields.format_number(data["format"], FORMAT)
        given = fields.keyed(data, "a config", ["format", *(field.name for field in dataclasses.fields(cls))])
        return cls(**{key: value for key, value in given.items() if key != "format"})

    @classmethod
    def load(cls, config: "ConfigLike") -> "Config":
        """From a `Config`, a mapping, a shipped config's name or a YAML file's path."""
        if isinstance(config, Config):
            return config
        if isinstance(config, Mapping):
            return cls.from_dict(config)
        path = _find(config)
        data = files.read_yaml(path)
        with fields.within(path):
            return cls.from_dict(_with_rules_beside(fields.mapping(data or {}, "a config"), path.parent))

    def changed(self, settings: Mapping[str, Any]) -> Self:
        """A copy with other settings. A key may reach into a section, as `ppo.learning_rate` does."""
        data = self.to_dict()
        for dotted, value in settings.items():
            *sections, key = dotted.split(".")
            place = data
            for section in sections:
                name = fields.choice(section, "key", place)
                if name == "rules" and len(self.rules) == 1 and isinstance(place[name], str):
                    place[name] = {"goal_rule": self.rules[0].goal_rule, "hand_rule": self.rules[0].hand_rule}
                if not isinstance(place := place[name], dict):
                    raise ValueError(f"{dotted}: {section} has no keys inside it")
            place[fields.match(key, place) or key] = value
        return self.from_dict(data)


ConfigLike: TypeAlias = Config | Mapping[str, Any] | str | os.PathLike[str]


def read_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """`KEY=VALUE` texts as a mapping, each value read as YAML."""
    settings = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals or not key.strip():
            raise ValueError(f"--set takes KEY=VALUE, such as ppo.learning_rate=3e-4, not {fields.quote(assignment)}")
        with fields.within(key):
            settings[key.strip()] = files.parse_yaml(value)
    return settings


def shipped_configs() -> dict[str, Path]:
    folder = Path(str(resources.files("silvergold_training.configs")))
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def _find(config: Any) -> Path:
    if not isinstance(config, str | os.PathLike):
        raise ValueError(f"a config must be a Config, a mapping, a name or a path, not {fields.quote(config)}")
    path, shipped = files.expanded(config), shipped_configs()
    if not path.is_file() and (name := fields.match(str(config).removesuffix(".yaml"), shipped)):
        return shipped[name]
    if not path.exists() and not path.suffix:
        raise ValueError(f"no config or file is named {fields.quote(str(config))}; {fields.suggest(config, shipped)}")
    return path


def _with_rules_beside(data: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """A rules file that a config names is looked for beside the config, and then in the current folder."""

    def located(rules: Any) -> Any:
        if isinstance(rules, list):
            return [located(item) for item in rules]
        is_beside = isinstance(rules, str) and not fields.match(rules, PRESETS) and (folder / rules).is_file()
        return folder / rules if is_beside else rules

    return {key: located(value) if fields.match(key, ["rules"]) else value for key, value in data.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, Rules):
        return value.preset or value.to_dict()
    if isinstance(value, tuple):
        return _plain(value[0]) if len(value) == 1 else [_plain(item) for item in value]
    return {key: _plain(item) for key, item in vars(value).items()} if dataclasses.is_dataclass(value) else value
