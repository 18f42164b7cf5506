"""Correcting a chance of winning for what determinization gets wrong.

It deals the other players random hands. Under `cover` real ones are better, since a player keeps the useful cards and
shapes the island to fit them. Under `collect` they are worse, since useful cards are played at once. So the odds change
with each card that the others hold, by a factor from `benchmarks/calibration.py master --fit --rules PRESET`.
"""

import numpy as np

from silvergold_env.engine.state import GOAL_RULES, HAND_RULES, NO_CARD

_LOG_ODDS_PER_CARD = {("cover", "reserve"): -0.031, ("cover", "choose"): -0.025, ("collect", "reserve"): 0.069}


def cards_against(root: np.ndarray) -> float:
    """The mean number of cards in the hands of seat 0's opponents."""
    others = root[0]["seats"][1 : root[0]["players"]]
    return float(np.sum(others["hand"] != NO_CARD) / max(len(others), 1))


def calibrated(chances: np.ndarray, root: np.ndarray) -> np.ndarray:
    rules = GOAL_RULES[root[0]["goal_rule"]], HAND_RULES[root[0]["hand_rule"]]
    factor = np.exp(_LOG_ODDS_PER_CARD.get(rules, 0.0) * cards_against(root))
    return chances * factor / (chances * factor + (1 - chances))
