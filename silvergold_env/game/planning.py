"""Checking what a search hands to `GameBatch`."""

import numpy as np
from numpy.typing import ArrayLike

from silvergold_env.engine.kernels import planning
from silvergold_env.engine.kernels.many_games import NO_GAME
from silvergold_env.engine.observation.versions import OBSERVATION_SHAPES
from silvergold_env.engine.state import GAME
from silvergold_env.game.game import Game
from silvergold_env.game.lookup_tables import card_table, setup_tables
from silvergold_env.game.rules import Rules
from silvergold_env.io import fields


def read_rows(values: ArrayLike, key: str, size: int) -> np.ndarray:
    """Indices below `size`, as a new int64 array. None counts from the end: a search often writes -1 for no node."""
    array = np.asarray(values)
    if array.ndim != 1 or array.dtype.kind not in "iu":
        raise ValueError(f"{key} must be a list of integers, not {array.dtype} of shape {array.shape}")
    rows = array.astype(np.int64)
    if (outside := (rows < 0) | (rows >= size)).any():
        raise ValueError(f"{key} must be from 0 to {size - 1}, and {array[outside][0]} is not")
    return rows


def rebuilt_records(observations: ArrayLike, rules: Rules, seed: int) -> np.ndarray:
    """A record for each observation, or a `ValueError` that names an observation which no game in progress gives."""
    given, players = np.asarray(observations), {shape: n for n, shape in OBSERVATION_SHAPES[rules.version].items()}
    if given.shape[1:] not in players or given.dtype.kind not in "iuf" or not len(given):
        raise ValueError(
            f"observations must be one or more arrays of numbers, of shape {' or '.join(map(str, players))}, "
            f"not {given.dtype} of shape {given.shape}; for one game, pass observation[None]"
        )
    with np.errstate(invalid="ignore"):  # what the cast changes is refused below
        planes = np.require(given, np.int8, ("C", "W", "E"))
    if given.dtype != np.int8 and not (kept := planes == given).all():
        refused = int(kept.all(axis=(1, 2, 3)).argmin())
    else:
        records, (setup, _) = np.zeros(len(planes), GAME), setup_tables(rules, players[given.shape[1:]])
        refused = planning.rebuild_games(planes, np.uint64(seed), card_table(rules), setup, records, planes[0].copy())
        if refused == NO_GAME:
            return records
    with fields.within(f"observation {refused}"):
        Game.from_observation(given[refused], rules)  # which says what is wrong with any other game
        raise ValueError("the game is over")
