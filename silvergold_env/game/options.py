"""The options that every view of the game shares."""

import dataclasses
import warnings
from typing import Any

import numpy as np
from gymnasium import spaces

from silvergold_env.engine.bits import SIDE
from silvergold_env.engine.observation.planes import Plane
from silvergold_env.engine.observation.versions import LAYOUTS, Layout
from silvergold_env.engine.state import ACTIONS, MAX_PLAYERS, REWARDS
from silvergold_env.game.game import Game
from silvergold_env.game.rules import VERSION, Rules, RulesLike
from silvergold_env.io import fields

RENDER_MODES = ["ansi", "rgb_array", "human"]


class ForfeitWarning(UserWarning):
    """An action that the mask forbids has ended a game."""


def read_rules(rules: RulesLike, version: int | None) -> Rules:
    """The rules of an environment whose id ends in `-v{version}`."""
    rules = Rules.load(rules)
    if version is None or version == rules.version:
        return rules
    if rules.version != VERSION:
        raise ValueError(f"the rules are version {rules.version}, and the environment is -v{version}")
    return dataclasses.replace(rules, version=version)


def read_reward(reward: str) -> int:
    return REWARDS.index(fields.choice(reward, "reward", REWARDS))


def raises_on_illegal(illegal_move: str) -> bool:
    return fields.choice(illegal_move, "illegal_move", ("forfeit", "raise")) == "raise"


def warn_of_forfeit(cause: object) -> None:
    warnings.warn(
        f"A player forfeits the game: {cause}. Choose among the actions that the mask allows, for example with "
        'action_space.sample(mask); illegal_move="raise" makes this an error. Further forfeits here are silent.',
        ForfeitWarning,
        stacklevel=3,
    )


def starting_copy(game: Any, players: int, rules: Rules) -> Game:
    """A copy of the game in `options={"game": ...}`, if an environment can start from it."""
    if not isinstance(game, Game):
        raise ValueError(f'options["game"] must be a Game, not {fields.quote(game)}')
    if game.is_over:
        raise ValueError("cannot start from a game that is over")
    if game.players != players:
        raise ValueError(f"the game has {game.players} players, and the environment {players}")
    if game.rules != rules:
        raise ValueError(f"the game has other rules than the environment: {game.rules!r} and {rules!r}")
    return game.clone()


def _box(planes: list[Plane]) -> spaces.Box:
    high = np.array([np.full((SIDE, SIDE), plane.high) for plane in planes], np.int8)
    return spaces.Box(0, high, dtype=np.int8)


def _layout(version: int) -> Layout:
    return LAYOUTS[fields.whole_number(version, "version", 0, len(LAYOUTS) - 1)]


def observation_planes(players: int, version: int = VERSION) -> list[Plane]:
    """Every plane of an observation for so many `players`, in order, as `Rules.version` lays them out."""
    return _layout(version).observation_planes(fields.whole_number(players, "players", 1, MAX_PLAYERS))


def state_planes(players: int, version: int = VERSION) -> list[Plane]:
    """Every plane of a state for so many `players`, in order, as `Rules.version` lays them out."""
    return _layout(version).state_planes(fields.whole_number(players, "players", 1, MAX_PLAYERS))


def observation_space(players: int = 2, version: int = VERSION) -> spaces.Box:
    """The space of the planes that a seat observes, for so many `players` and that `Rules.version`."""
    return _box(observation_planes(players, version))


def state_space(players: int = 2, version: int = VERSION) -> spaces.Box:
    """The space of the planes that hold a whole game, for so many `players` and that `Rules.version`."""
    return _box(state_planes(players, version))


def with_mask(planes: spaces.Box) -> spaces.Dict:
    """The space of an observation that holds its action mask."""
    return spaces.Dict(observation=planes, action_mask=spaces.Box(0, 1, (ACTIONS,), np.int8))
