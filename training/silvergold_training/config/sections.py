"""The sections of a config that every algorithm shares, and the readers of its rules and opponents."""

from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from silvergold_env.game.rules import Rules
from silvergold_env.io import fields
from silvergold_training.config.base import Settings, read, real, several, text

SELF, POOL = "self", "pool"


def read_rules(value: Any, key: str) -> Rules:
    with fields.within(key):
        return Rules.load(value)


def read_opponent(value: Any, key: str) -> str | dict[str, float]:
    """One name, or several with their weights. In a list, each counts once."""

    def name(value: Any, key: str) -> str:
        return fields.match(value, (SELF, POOL)) or text(value, key)

    if not isinstance(value, Mapping | list | tuple):
        return name(value, key)
    weights: dict[str, float] = {}
    for given, weight in (value if isinstance(value, Mapping) else Counter(several(name)(value, key))).items():
        known = name(given, key)
        weights[known] = weights.get(known, 0) + real(0)(weight, f"{key}: the weight of {known}")
    if not sum(weights.values()):
        raise ValueError(f"{key}: the weights add up to nothing: give at least one opponent a weight above 0")
    return weights


def _read_labelled(value: Any, key: str) -> dict[str, str]:
    if isinstance(value, Mapping):
        return {text(label, key): text(name, key) for label, name in value.items()}
    return {name: name for name in several(text, least=0)(value, key)}


class Reward(Settings):
    """What a move pays."""

    score: float = 0.02
    """For each point that it gains."""
    outcome: float = 1.0
    """Times the outcome at the end of the game, which is from -1 to 1."""
    function: str | None = None
    """`module:name` of a function of your own, in place of those two."""


class Pool(Settings):
    """The learner's past selves, for the opponent `pool`."""

    size: int = Field(8, ge=1, le=1000)
    """How many are kept: the newest."""
    every: int = Field(100_000, ge=1)
    """The steps between two of them."""
    share: float = Field(0.5, ge=0, le=1)
    """Of the games, under a plain `opponent: pool`. The rest are self-play."""
    pfsp: float = Field(0.0, ge=0, le=100)
    """Prioritised fictitious self-play: a past self is picked in proportion to (1 - the learner's share against it)
    to this power. At 0 all are as likely, and 2 favours those that the learner loses to."""


class EvaluationSettings(Settings):
    """How a run is measured as it goes, on tuning deals."""

    every: int = Field(400_000, ge=1)
    """The steps between two evaluations. The first and the last model are measured too."""
    games: int = Field(500, ge=1, le=1_000_000)
    """Against each opponent."""
    opponents: Annotated[Any, read(_read_labelled)] = ("greedy", "heuristic")
    """Agents' names, each logged as `share/NAME`; or a mapping from such labels to names."""
    rules: Annotated[Rules | None, read(lambda value, key: None if value is None else read_rules(value, key))] = None
    """To measure on other rules than the first that are trained on."""
    snapshots: int = Field(20, ge=0, le=100)
    """How many of the evaluated models are kept, spread over the whole run."""
