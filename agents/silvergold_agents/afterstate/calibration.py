"""Correcting a chance of winning for what determinization gets wrong, by Platt scaling.

Determinization deals the other players random hands. Under `cover` real ones are better, since a player keeps the
useful cards and shapes the island to fit them. Under `collect` they are worse, since useful cards are played at once.
Where hands are never played, nothing needs correcting.
"""

from typing import NamedTuple

import numpy as np

from silvergold_agents.model_file import ModelFile, play_alike
from silvergold_agents.shipped_digests import MASTER_V1, PPO_V1
from silvergold_env.engine.state import GOAL_RULES, HAND_RULES, NO_CARD
from silvergold_env.game.rules import PRESETS, Rules

_PLAYERS = 2
# From `benchmarks/calibration.py NAME --fit --rules PRESET`, by `ModelFile.digest`. They hold for no other model.
_FITTED = {
    PPO_V1: {"standard": (0.92, -0.079), "choose": (0.88, -0.060), "collect": (0.97, 0.061)},
    MASTER_V1: {"standard": (0.94, -0.064), "choose": (0.96, -0.042), "collect": (1.02, 0.070)},
}


class Correction(NamedTuple):
    """For one model in two-player games under these rules."""

    rules: Rules
    slope: float  # a factor of the log-odds
    per_card: float  # what is added to them for each card that the others hold


def correction_of(model: ModelFile, rules: Rules) -> Correction | None:
    fitted = _FITTED.get(model.digest, {})
    return next((Correction(rules, *fitted[name]) for name in fitted if play_alike(rules, PRESETS[name])), None)


def cards_against(root: np.ndarray) -> float:
    """The mean number of cards in the hands of seat 0's opponents."""
    others = root[0]["seats"][1 : root[0]["players"]]
    return float(np.sum(others["hand"] != NO_CARD) / max(len(others), 1))


def scaled(chances: np.ndarray, slope: float, shift: np.ndarray | float) -> np.ndarray:
    won, lost = chances**slope * np.exp(shift), (1 - chances) ** slope
    return won / (won + lost)


def calibrated(chances: np.ndarray, root: np.ndarray, correction: Correction | None) -> np.ndarray:
    """An agent may be asked about another table than it was loaded for, so the game's own is compared."""
    shown = root[0]["players"], GOAL_RULES[root[0]["goal_rule"]], HAND_RULES[root[0]["hand_rule"]]
    if correction is None or shown != (_PLAYERS, correction.rules.goal_rule, correction.rules.hand_rule):
        return chances
    return scaled(chances, correction.slope, correction.per_card * cards_against(root))
