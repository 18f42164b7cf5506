"""Hints during a game, and the review after it. The analyst sees only what the player saw."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from silvergold_agents.interface import Advice
from silvergold_app.match import Match

HINTS = 3
COSTLIEST = 3
# The analyst samples the unseen cards, so a smaller difference than these says little.
_NOTABLE_CHANCE, _NOTABLE_POINTS = 0.02, 0.5


class Verdict(NamedTuple):
    """A move that was played, beside the best one. The cost is in chance of winning or, alone, in points."""

    move: int
    played: Advice
    best: Advice
    cost: float
    costly: bool


def hint(match: Match) -> list[Advice]:
    match.check_persons_turn()
    game = match.game
    advice = match.roster.analyst(game).analyse(game.observe(game.to_move), game.action_mask(), top=HINTS)
    match.hints += 1
    return advice


def judge(match: Match, index: int) -> Verdict:
    game, action = match.positions[index], match.actions[index]
    observation, mask = game.observe(game.to_move), game.action_mask()
    advice = match.roster.analyst(game).analyse(observation, mask, top=HINTS)
    played = next((move for move in advice if move.action == action), None)
    if played is None:
        only = np.zeros_like(mask)
        only[action] = 1
        (played,) = match.roster.analyst(game).analyse(observation, only, top=1)
    best, solo = advice[0], game.players == 1
    cost = best.score - played.score if solo else best.chance - played.chance
    if cost <= 0:
        return Verdict(index, played, played, 0.0, costly=False)
    return Verdict(index, played, best, cost, costly=cost >= (_NOTABLE_POINTS if solo else _NOTABLE_CHANCE))


def costliest(verdicts: Iterable[Verdict]) -> list[Verdict]:
    return sorted((verdict for verdict in verdicts if verdict.costly), key=lambda verdict: -verdict.cost)[:COSTLIEST]
