"""What an agent is. It never gets the `Game`, so it cannot see a hand or the deck."""

from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from silvergold_env.engine.observation.versions import OBSERVATION_SHAPES
from silvergold_env.engine.state import ACTIONS
from silvergold_env.io import fields


class UntrainedRulesWarning(UserWarning):
    """A model plays by rules, or at a table size, that it was not trained for."""


class Advice(NamedTuple):
    """A move, with what the agent expects of it."""

    action: int
    chance: float  # of winning, a k-way tie counting 1/k; alone, of completing every goal
    score: float  # the mover's final score


@runtime_checkable
class Agent(Protocol):
    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """(n, planes, 8, 8) and (n, 2049) -> n actions. The games may come in any order."""
        ...


@runtime_checkable
class Analyst(Agent, Protocol):
    def analyse(self, observation: np.ndarray, mask: np.ndarray, top: int = 3) -> list[Advice]:
        """The best moves that the mask allows, best first. To judge one move, allow only that one."""
        ...


def read_turns(observations: ArrayLike, masks: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Observations and masks as kernels read them: int8, in C order, and of matching shapes."""
    observations, masks = np.asarray(observations), np.asarray(masks)
    if observations.shape[1:] not in OBSERVATION_SHAPES[0].values() or observations.dtype.kind not in "iuf":
        raise ValueError(
            f"observations must be numbers of shape (n, planes, 8, 8), not {observations.dtype} of shape "
            f"{observations.shape}; for one game, pass observation[None] and mask[None]"
        )
    if masks.shape != (len(observations), ACTIONS) or masks.dtype.kind not in "biuf":
        raise ValueError(
            f"masks must be numbers of shape ({len(observations)}, {ACTIONS}), not {masks.dtype} of shape {masks.shape}"
        )
    masks = masks if masks.dtype == np.int8 else masks.astype(bool, copy=False).view(np.int8)
    return np.require(observations, np.int8, ("C", "W")), np.require(masks, np.int8, ("C", "W"))


def refuse_empty_masks(moves_in_each: np.ndarray | np.bool) -> None:
    if not moves_in_each.all():
        raise ValueError(f"mask {moves_in_each.argmin()} allows no action: ask only the mover of a game in progress")


def require_cpu(device: str, reason: str) -> None:
    if not fields.match(str(device), ("cpu", "auto")):
        raise ValueError(f"device must be cpu or auto, not {fields.quote(device)}: {reason}")
