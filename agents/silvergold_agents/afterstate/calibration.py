"""Correcting a chance of winning for what determinization gets wrong, by Platt scaling.

Determinization deals the other players random hands. Under `cover` real ones are better, since a player keeps the
useful cards and shapes the island to fit them. Under `collect` they are worse, since useful cards are played at once.
Where hands are never played, nothing needs correcting.
"""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from silvergold_env.engine.state import GOAL_RULES, HAND_RULES, NO_CARD

# By goal rule and hand rule: a factor of the log-odds, and what is added for each card that the others hold.
Corrections: TypeAlias = Mapping[tuple[str, str], tuple[float, float]]

# From `benchmarks/calibration.py NAME --fit --rules PRESET`.
OF_PPO: Corrections = {
    ("cover", "reserve"): (0.92, -0.079),
    ("cover", "choose"): (0.88, -0.060),
    ("collect", "reserve"): (0.97, 0.061),
}
OF_MASTER: Corrections = {
    ("cover", "reserve"): (0.94, -0.064),
    ("cover", "choose"): (0.96, -0.042),
    ("collect", "reserve"): (1.02, 0.070),
}


def cards_against(root: np.ndarray) -> float:
    """The mean number of cards in the hands of seat 0's opponents."""
    others = root[0]["seats"][1 : root[0]["players"]]
    return float(np.sum(others["hand"] != NO_CARD) / max(len(others), 1))


def scaled(chances: np.ndarray, slope: float, shift: np.ndarray | float) -> np.ndarray:
    won, lost = chances**slope * np.exp(shift), (1 - chances) ** slope
    return won / (won + lost)


def calibrated(chances: np.ndarray, root: np.ndarray, corrections: Corrections) -> np.ndarray:
    rules = GOAL_RULES[root[0]["goal_rule"]], HAND_RULES[root[0]["hand_rule"]]
    if root[0]["players"] == 1 or rules not in corrections:
        return chances
    slope, per_card = corrections[rules]
    return scaled(chances, slope, per_card * cards_against(root))
