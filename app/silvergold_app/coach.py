"""Hints during a game, and the review after it. The analyst sees only what the player saw."""

import contextlib
import functools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from silvergold_agents.interface import Advice
from silvergold_agents.solver import TooManyStatesError, action_values
from silvergold_app.move_report import must_strike
from silvergold_app.roster import advise
from silvergold_app.session import Session
from silvergold_env import Game

COSTLIEST = 3
# The analyst samples the unseen cards, so a smaller difference than these says little.
_NOTABLE_CHANCE, _NOTABLE_POINTS = 0.02, 1.5
_SHOWN_AS_ZERO = 0.005


class Verdict(NamedTuple):
    """A move that was played, beside the best one. A loss too small to trust is given as 0."""

    move: int
    played: Advice
    best: Advice
    chance_lost: float  # always 0 in a solo game, which is played for points
    points_lost: float  # what is left to tell moves apart once a game is as good as won or lost
    exact: bool = False  # the scores are the solver's, and not estimates


def hint(session: Session) -> list[Advice]:
    session.check_persons_turn()
    advice = advise(session.roster.analyst(session.game), session.game)
    session.hints += 1
    return advice


def reviewed_turns(session: Session) -> dict[int, list[int]]:
    """The moves of each person, or of each agent where no person played, without their forced strikes."""
    turns = {seat: session.turns_of(seat) for seat in session.people or range(len(session.seats))}
    return {
        seat: [index for index in moves if not must_strike(session.positions[index])] or moves[:1]
        for seat, moves in turns.items()
    }


def judge(session: Session, index: int) -> Verdict:
    game, action = session.positions[index], session.actions[index]
    if (values := _solved_moves(tuple(session.positions)).get(index)) is not None:
        return _judge_exactly(session, index, values)
    advice = advise(session.roster.analyst(game), game)
    played = next((move for move in advice if move.action == action), None) or _analyse_one(session, game, action)
    best = advice[0]
    chance, points = best.chance - played.chance if game.players > 1 else 0.0, best.score - played.score
    chance_lost = chance if chance >= _NOTABLE_CHANCE else 0.0
    return Verdict(index, played, best, chance_lost, points if points >= _NOTABLE_POINTS and chance >= 0 else 0.0)


def _analyse_one(session: Session, game: Game, action: int) -> Advice:
    return advise(session.roster.analyst(game), game, only=action)[0]


@functools.lru_cache(maxsize=4)
def _solved_moves(positions: tuple[Game, ...]) -> dict[int, np.ndarray]:
    """The action values of a solo game, from its last move back to the first that is too large for the solver."""
    solved = {}
    with contextlib.suppress(TooManyStatesError):
        for index in reversed(range(len(positions) - 1)) if positions[0].players == 1 else ():
            solved[index] = action_values(positions[index])
    return solved


def _judge_exactly(session: Session, index: int, values: np.ndarray) -> Verdict:
    """The solver knows only scores, so the chance of completing every goal is still the analyst's."""

    def advice(action: int) -> Advice:
        return _analyse_one(session, session.positions[index], action)._replace(score=float(values[action]))

    played, best = advice(session.actions[index]), int(np.nanargmax(values))
    if (cost := float(values[best]) - played.score) < _SHOWN_AS_ZERO:
        return Verdict(index, played, played, 0.0, 0.0, exact=True)
    return Verdict(index, played, advice(best), 0.0, cost, exact=True)


def costliest(verdicts: Iterable[Verdict]) -> list[Verdict]:
    costly = (verdict for verdict in verdicts if verdict.chance_lost or verdict.points_lost)
    return sorted(costly, key=lambda verdict: (-verdict.chance_lost, -verdict.points_lost))[:COSTLIEST]
