"""The settings of a training run. `configs/default.yaml` says what each one means."""

import copy
import dataclasses
import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self, TypeAlias

from silvergold_agents.frozen.placement_v0.settings import PlacementSettings
from silvergold_agents.model_file import GameSpec, Objective
from silvergold_agents.references import REFERENCE
from silvergold_agents.search_suffix import split_search
from silvergold_env.engine.state import MAX_PLAYERS
from silvergold_env.game.rules import PRESETS, Rules
from silvergold_env.game.seeds import read_seed
from silvergold_env.io import fields, files
from silvergold_training.settings import (
    Checked,
    find_config,
    guessed,
    one_of,
    optional,
    real,
    section,
    setting,
    several,
    text,
    whole,
)

FORMAT = 1
SELF, POOL = "self", "pool"
AUTO = "auto"
DEVICES = (AUTO, "cpu", "cuda", "mps")
_SCHEDULES = ("linear", "stable-decay", "constant")
_MAX_GAMES = 8192  # a checkpoint holds them all as JSON
_MAX_ROLLOUT = {"ppo": 2**21, "alphazero": 2**19}  # moves; each takes about 4 KB, or 12 with a policy


def _rules(value: Any, key: str) -> Rules:
    with fields.within(key):
        return Rules.load(value)


@dataclasses.dataclass(frozen=True)
class NetworkChoice:
    kind: str  # one of ours, or module:Class
    settings: Mapping[str, Any] = dataclasses.field(hash=False)

    @property
    def reference(self) -> str | None:
        """The name of a network of the user's own."""
        return self.kind if ":" in self.kind else None

    @property
    def reads_features(self) -> bool:
        """Whether it is one of ours on hand-made features. Those are computed on the CPU, and it has a Q head."""
        return self.kind in ("placement", "afterstate-policy")


def _network(value: Any, key: str) -> PlacementSettings | NetworkChoice | str:
    """The placement network is its settings alone, and a user's network without settings is its name alone."""
    if isinstance(value, PlacementSettings | NetworkChoice):
        return value
    with fields.within(key):
        given = {"kind": value} if isinstance(value, str) else fields.mapping(value or {}, "it")
        kinds = [item for name, item in given.items() if fields.match(name, ["kind"])]
        kind = text(fields.sequence(kinds or ["placement"], "kind", 1, 1)[0], "kind")
        kind = (
            kind
            if ":" in kind
            else fields.choice(kind, "kind", ("placement", "afterstate-policy", "island", "module:Class"))
        )
        settings = {text(name, "a key"): item for name, item in given.items() if not fields.match(name, ["kind"])}
        if kind != "placement":
            try:
                settings = json.loads(json.dumps(guessed(settings), allow_nan=False))
            except (TypeError, ValueError) as error:
                raise ValueError(f"its settings are stored, so give numbers, text and lists ({error})") from None
            return NetworkChoice(kind, settings) if settings or ":" not in kind else kind
    return section(PlacementSettings)(settings, key)


def _workers(value: Any, key: str) -> int | str:
    try:
        return fields.match(value, [AUTO]) or fields.whole_number(value, key, 1, 1024)
    except ValueError:
        raise ValueError(f"{key} must be auto or a whole number from 1 to 1024, not {fields.quote(value)}") from None


@dataclasses.dataclass(frozen=True)
class Reward(Checked):
    score: float = setting(0.02, real())
    outcome: float = setting(1.0, real())
    function: str | None = setting(None, optional(text))


class _Batches(Checked):
    games: int
    moves: int
    minibatch: int

    @property
    def minibatches(self) -> int:
        """How many an epoch has."""
        return max(self.games * self.moves // self.minibatch, 1)


@dataclasses.dataclass(frozen=True)
class PPO(_Batches):
    games: int = setting(256, whole(1, _MAX_GAMES))
    moves: int = setting(32, whole(MAX_PLAYERS + 1))  # a seat needs two turns in a rollout to learn from one
    minibatch: int = setting(256, whole(2))
    epochs: int = setting(1, whole(1))
    learning_rate: float = setting(3e-3, real(0))
    schedule: str = setting("linear", one_of(*_SCHEDULES))
    gamma: float = setting(1.0, real(0, 1))
    gae_lambda: float = setting(0.6, real(0, 1))
    luck: float = setting(0.25, real(0, 1))
    prune: float = setting(0.001, real(0, 0.1))
    clip: float = setting(0.2, real(0))
    entropy: float = setting(0.01, real(0))
    value_weight: float = setting(2.0, real(0))
    max_grad_norm: float = setting(0.5, real(0))
    alternatives: int = setting(0, whole(0))


@dataclasses.dataclass(frozen=True)
class AlphaZero(_Batches):
    games: int = setting(128, whole(1, _MAX_GAMES))
    moves: int = setting(16, whole(MAX_PLAYERS + 1, 256))
    minibatch: int = setting(256, whole(2))
    epochs: int = setting(2, whole(1))
    learning_rate: float = setting(3e-3, real(0))
    schedule: str = setting("stable-decay", one_of(*_SCHEDULES))
    simulations: int = setting(8, whole(2, 100_000))
    considered: int = setting(8, whole(2, 256))
    depth: int = setting(1, whole(1, 128))
    value_scale: float = setting(1.0, real(0))
    td_lambda: float = setting(0.5, real(0, 1))
    value_weight: float = setting(10.0, real(0))
    max_grad_norm: float = setting(1.0, real(0))


@dataclasses.dataclass(frozen=True)
class Pool(Checked):
    size: int = setting(8, whole(1, 1000))
    every: int = setting(100_000, whole(1))
    share: float = setting(0.5, real(0, 1))


@dataclasses.dataclass(frozen=True)
class EvaluationSettings(Checked):
    every: int = setting(200_000, whole(1))
    games: int = setting(500, whole(1, 1_000_000))
    opponents: tuple[str, ...] = setting(("greedy", "heuristic"), several(text, least=0))
    rules: Rules | None = setting(None, optional(_rules))


@dataclasses.dataclass(frozen=True)
class Config(Checked):
    """Everything that decides a run. Sections may be given as mappings."""

    players: tuple[int, ...] = setting((2,), several(whole(1, MAX_PLAYERS)))
    rules: tuple[Rules, ...] = setting(("standard",), several(_rules))
    steps: int = setting(1_600_000, whole(1))
    seed: int = setting(0, lambda value, key: read_seed(fields.whole_number(value, key)))
    opponent: str = setting(SELF, lambda value, key: fields.match(value, (SELF, POOL)) or text(value, key))
    start_from: str | None = setting(None, optional(text))
    device: str = setting(AUTO, one_of(*DEVICES))
    threads: int = setting(1, whole(1, 1024))
    checkpoint_seconds: float = setting(30.0, real(0))
    network: PlacementSettings | NetworkChoice | str = setting(None, _network)
    reward: Reward = setting(None, section(Reward))
    ppo: PPO = setting(None, section(PPO))
    pool: Pool = setting(None, section(Pool))
    evaluation: EvaluationSettings = setting(None, section(EvaluationSettings))
    workers: int | str = setting(AUTO, _workers)
    precision: str = setting(AUTO, one_of(AUTO, "float32", "bfloat16"))
    algorithm: str = setting("ppo", one_of(*_MAX_ROLLOUT))
    alphazero: AlphaZero = setting(None, section(AlphaZero))

    def __post_init__(self) -> None:
        super().__post_init__()
        for players, rules in self.tables:
            rules.check_players(players)
        with fields.within("evaluation: rules"):
            self.evaluated_game[1].check_players(self.players[0])
        if self.precision == "bfloat16" and self.network_choice.reads_features:
            kind = self.network_choice.kind
            raise ValueError(f"the {kind} network computes in float32: set precision to auto or float32")
        if self.network_choice.kind == "afterstate-policy" and self.device not in (AUTO, "cpu"):
            raise ValueError("the afterstate-policy network runs on the CPU: set device to auto or cpu")
        if any(rules.shapes != self.rules[0].shapes for rules in self.rules):
            raise ValueError("rules that are trained together must have the same shapes")
        if self.learning.games < len(self.tables):
            raise ValueError(f"{self.algorithm}: games must be at least {len(self.tables)}, one for each kind of game")
        if self.learning.games * self.learning.moves > (most := _MAX_ROLLOUT[self.algorithm]):
            raise ValueError(f"{self.algorithm}: games times moves must be at most {most:,}, which takes about 8 GB")
        if self.algorithm == "alphazero" and self.objective is None:
            raise ValueError("alphazero's search pays reward.score and reward.outcome, and takes no reward.function")
        if isinstance(self.workers, int):
            self.check_workers(self.workers)

    def check_workers(self, workers: int) -> None:
        """Refuse so many that one would have no game, or fewer than two moves of a minibatch."""
        if self.learning.games // workers * self.learning.moves < 2 * self.learning.minibatches:
            shared = f"{self.algorithm}.games and {self.algorithm}.minibatch"
            raise ValueError(f"{workers} workers share {shared}, which are too small for so many")

    @property
    def learning(self) -> PPO | AlphaZero:
        """The section of the `algorithm`."""
        return self.ppo if self.algorithm == "ppo" else self.alphazero

    @property
    def objective(self) -> Objective | None:
        """What the network's value learns to predict, unless the reward is the user's own."""
        gamma = self.ppo.gamma if self.algorithm == "ppo" else 1.0
        return None if self.reward.function else Objective(self.reward.score, self.reward.outcome, gamma)

    @property
    def network_choice(self) -> NetworkChoice:
        """The `network`, in one form for all its kinds."""
        if isinstance(self.network, PlacementSettings):
            return NetworkChoice("placement", dataclasses.asdict(self.network))
        return NetworkChoice(self.network, {}) if isinstance(self.network, str) else self.network

    @property
    def evaluated_game(self) -> GameSpec:
        """The number of players and the rules by which the run is measured."""
        return self.players[0], self.evaluation.rules or self.rules[0]

    @property
    def imports(self) -> list[str]:
        """All that the config names of the user's own code."""
        agents = self.opponent, self.start_from, *self.evaluation.opponents
        named = (self.network_choice.kind, self.reward.function, *agents)
        found = (re.search(rf"(?:^|@)({REFERENCE}|sb3:.+)$", split_search(name)[0]) for name in named if name)
        return list(dict.fromkeys(match[1] for match in found if match))

    @property
    def tables(self) -> list[GameSpec]:
        """Every number of players with every set of rules. One that is listed twice gets twice the games."""
        return [(players, rules) for rules in self.rules for players in self.players]

    def to_dict(self) -> dict[str, Any]:
        """Every setting, with users' rules written out, so that it stands without other files."""
        return {"format": FORMAT, **_plain(self)}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        config = cls._from_settings(data, FORMAT)
        if config.alphazero != AlphaZero() and not fields.match("algorithm", data):
            raise ValueError("the settings under alphazero have no effect without `algorithm: alphazero`")
        return config

    @classmethod
    def load(cls, config: "ConfigLike") -> "Config":
        """From a `Config`, a mapping, a shipped config's name or a YAML file's path."""
        if isinstance(config, Config):
            return config
        if isinstance(config, Mapping):
            return cls.from_dict(config)
        path = find_config(config)
        data = files.read_yaml(path)
        with fields.within(path):
            return cls.from_dict(_with_rules_beside(fields.mapping(data or {}, "a config"), path.parent))

    def changed(self, settings: Mapping[str, Any]) -> Self:
        """A copy with other settings. A key may reach into a section, as `ppo.learning_rate` does."""
        data = self.to_dict()
        for dotted, value in settings.items():
            *outer, key = dotted.split(".")
            place = data
            for part in outer:
                if place.get("goal_rule") and (table := fields.match(part, ("deck", "goals", "shapes"))):
                    place.setdefault(table, Rules.from_dict(place).to_dict()[table])
                name = fields.choice(part, "key", place)
                place[name] = _opened(
                    name, _plain(self.rules[0]) if name == "rules" and not place[name] else place[name]
                )
                if not isinstance(place := place[name], dict):
                    raise ValueError(f"{dotted}: {part} has no keys inside it")
            if place is data["network"] and fields.match(key, ["kind"]) and value != self.network_choice.kind:
                place.clear()  # they were the settings of another network
            place[fields.match(key, place) or key] = value
        config = self.from_dict(data)
        for idle in _MAX_ROLLOUT.keys() - {config.algorithm}:
            if getattr(config, idle) != getattr(self, idle):
                raise ValueError(f"the settings under {idle} have no effect, since the algorithm is {config.algorithm}")
        return config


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


def _opened(name: str, value: Any) -> Any:
    """A setting that is stored in a short form, with the keys inside it."""
    if name == "rules" and isinstance(value, str):
        rules = Rules.load(value)
        return {"goal_rule": rules.goal_rule, "hand_rule": rules.hand_rule}
    return {"kind": value} if name == "network" and isinstance(value, str) else value


def _with_rules_beside(data: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """A rules file that a config names is looked for beside the config, and then in the current folder."""

    def located(rules: Any) -> Any:
        if isinstance(rules, list):
            return [located(item) for item in rules]
        is_beside = isinstance(rules, str) and not fields.match(rules, PRESETS) and (folder / rules).is_file()
        return folder / rules if is_beside else rules

    def with_rules_located(key: Any, value: Any) -> Any:
        if fields.match(key, ["evaluation"]) and isinstance(value, Mapping):
            return _with_rules_beside(value, folder)
        return located(value) if fields.match(key, ["rules"]) else value

    return {key: with_rules_located(key, value) for key, value in data.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, Rules):
        return value.preset or value.to_dict()
    if isinstance(value, NetworkChoice):
        return {"kind": value.kind, **copy.deepcopy(value.settings)}
    if isinstance(value, tuple):
        return _plain(value[0]) if len(value) == 1 else [_plain(item) for item in value]
    return {key: _plain(item) for key, item in vars(value).items()} if dataclasses.is_dataclass(value) else value
