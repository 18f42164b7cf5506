"""What a move pays in training."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from silvergold_agents.references import import_named, users_code
from silvergold_training.config.sections import Reward


class Step(NamedTuple):
    """What a reward function is told of one move in each of n games. It returns (n, players) rewards.

    Attributes:
        movers: (n,) the seats that moved.
        actions: (n,) their actions.
        score_changes: (n, players) the points that the move gained.
        outcomes: (n, players) the `outcome` reward, which is 0 until the game ends.
        done: (n,) whether the move ended the game.
        scores: (n, players) the scores after the move; the final scores where done.
    """

    movers: np.ndarray
    actions: np.ndarray
    score_changes: np.ndarray
    outcomes: np.ndarray
    done: np.ndarray
    scores: np.ndarray


Pay: TypeAlias = Callable[[Step], np.ndarray]


def reward_function(reward: Reward) -> Pay:
    if reward.function is None:
        return lambda step: reward.score * step.score_changes + reward.outcome * step.outcomes
    own = import_named(reward.function)

    def checked(step: Step) -> np.ndarray:
        with users_code():
            rewards = np.asarray(own(step))
        if rewards.shape != step.scores.shape or rewards.dtype.kind not in "biuf" or not np.isfinite(rewards).all():
            raise ValueError(
                f"{reward.function} must return finite numbers of shape (games, players) = {step.scores.shape}, "
                f"not {rewards.dtype} of shape {rewards.shape}"
            )
        return rewards

    return checked
