"""The options that every view of the game shares."""

import warnings

import numpy as np
from gymnasium import spaces

from silvergold_env import fields
from silvergold_env.engine.bits import SIDE
from silvergold_env.engine.layout import Plane, observation_planes, state_planes
from silvergold_env.engine.records import MAX_PLAYERS, REWARDS

RENDER_MODES = ["ansi", "rgb_array", "human"]


class ForfeitWarning(UserWarning):
    """An action that the mask forbids has ended a game."""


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


def _box(planes: list[Plane]) -> spaces.Box:
    high = np.array([np.full((SIDE, SIDE), plane.high) for plane in planes], np.int8)
    return spaces.Box(0, high, dtype=np.int8)


def observation_space(players: int = 2) -> spaces.Box:
    """The space of the planes that a seat observes."""
    return _box(observation_planes(fields.whole_number(players, "players", 1, MAX_PLAYERS)))


def state_space(players: int = 2) -> spaces.Box:
    """The space of the planes that hold a whole game."""
    return _box(state_planes(fields.whole_number(players, "players", 1, MAX_PLAYERS)))
