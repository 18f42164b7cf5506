"""Hints during a game, and the review after it. The analyst sees only what the player saw."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from silvergold_agents.interface import Advice
from silvergold_app.match import Match
from silvergold_app.moves import must_strike

HINTS = 3
COSTLIEST = 3
# The analyst samples the unseen cards, so a smaller difference than these says little.
_NOTABLE_CHANCE, _NOTABLE_POINTS = 0.02, 1.5


class Verdict(NamedTuple):
    """A move that was played, beside the best one. A loss too small to trust is given as 0."""

    move: int
    played: Advice
    best: Advice
    chance_lost: float  # always 0 in a solo game, which is played for points
    points_lost: float  # what is left to tell moves apart once a game is as good as won or lost


def hint(match: Match) -> list[Advice]:
    match.check_persons_turn()
    game = match.game
    advice = match.roster.analyst(game).analyse(game.observe(game.to_move), game.action_mask(), top=HINTS)
    match.hints += 1
    return advice


def reviewed_turns(match: Match) -> dict[int, list[int]]:
    """The moves of each person, or of each agent where no person played, without the strikes that they ended on."""
    reviewed = {seat: match.turns_of(seat) for seat in match.people or range(len(match.seats))}
    for turns in reviewed.values():
        while len(turns) > 1 and must_strike(match.positions[turns[-1]]):
            turns.pop()
    return reviewed


def judge(match: Match, index: int) -> Verdict:
    game, action = match.positions[index], match.actions[index]
    observation, mask = game.observe(game.to_move), game.action_mask()
    advice = match.roster.analyst(game).analyse(observation, mask, top=HINTS)
    played = next((move for move in advice if move.action == action), None)
    if played is None:
        only = np.zeros_like(mask)
        only[action] = 1
        (played,) = match.roster.analyst(game).analyse(observation, only, top=1)
    best = advice[0]
    chance, points = best.chance - played.chance if game.players > 1 else 0.0, best.score - played.score
    chance_lost = chance if chance >= _NOTABLE_CHANCE else 0.0
    return Verdict(index, played, best, chance_lost, points if points >= _NOTABLE_POINTS and chance >= 0 else 0.0)


def costliest(verdicts: Iterable[Verdict]) -> list[Verdict]:
    costly = (verdict for verdict in verdicts if verdict.chance_lost or verdict.points_lost)
    return sorted(costly, key=lambda verdict: (-verdict.chance_lost, -verdict.points_lost))[:COSTLIEST]
