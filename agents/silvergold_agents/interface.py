"""What an agent is, and the checks on what it is given. It never gets the `Game`, and so no hidden card."""

from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from silvergold_env.io import fields


class UntrainedRulesWarning(UserWarning):
    """A model plays by rules, or at a table size, that it was not trained for."""


class Advice(NamedTuple):
    """A move, with what the agent expects of it.

    Attributes:
        action: The move.
        chance: The chance of winning, a k-way tie counting 1/k. In a solo game, that of completing every goal.
        score: The mover's expected final score.
    """

    action: int
    chance: float
    score: float


@runtime_checkable
class Agent(Protocol):
    """A player. It keeps no memory of games."""

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """An action for each of n games, which may come in any order.

        Args:
            observations: The movers' planes, (n, planes, 8, 8), unscaled.
            masks: (n, 2049), with 1 for each allowed action and 0 for the others.
        """
        ...


@runtime_checkable
class Analyst(Agent, Protocol):
    """An agent that also says what it expects of its moves."""

    def analyse(self, observation: np.ndarray, mask: np.ndarray, top: int = 3) -> list[Advice]:
        """The best moves, best first.

        Args:
            observation: The mover's planes in one game.
            mask: The moves to choose among. To evaluate one move, allow only that one.
            top: How many moves to return at most.
        """
        ...


def refuse_empty_masks(moves_in_each: np.ndarray | np.bool) -> None:
    if not moves_in_each.all():
        raise ValueError(f"mask {moves_in_each.argmin()} allows no action: ask only the mover of a game in progress")


def require_cpu(device: str, reason: str) -> None:
    if not fields.match(str(device), ("cpu", "auto")):
        raise ValueError(f"device must be cpu or auto, not {fields.quote(device)}: {reason}")


def likeliest(logits: np.ndarray) -> np.ndarray:
    """The first action of the highest logit in each row, where those that a mask forbids are minus infinity."""
    actions = logits.argmax(axis=1)  # which is a NaN, if there is one
    if not (logits[np.arange(len(actions)), actions] > -np.inf).all():
        raise ValueError("the network gave a logit of NaN, or minus infinity for every allowed action")
    return actions
