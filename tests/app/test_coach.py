"""The review of a game."""

import numpy as np
import pytest

import silvergold_env as sg
from silvergold_agents.solver import TooManyStatesError, action_values
from silvergold_app import coach
from silvergold_app.roster import Roster
from silvergold_app.seating import Occupant
from silvergold_app.session import Session


def test_a_solo_review_is_exact_from_the_first_move_that_the_solver_can_take():
    session = Session.deal(Roster(), [Occupant()], sg.Rules(), seed=3)
    while not session.game.is_over:
        session.play(session.game.legal_actions()[0])
    costs = []
    for index in reversed(coach.reviewed_turns(session)[0]):
        if not (verdict := coach.judge(session, index)).exact:
            break
        values = action_values(session.positions[index])
        costs.append(verdict.points_lost)
        assert costs[-1] == pytest.approx(np.nanmax(values) - values[session.actions[index]], abs=0.005)
    assert max(costs) > 0
    with pytest.raises(TooManyStatesError):
        action_values(session.positions[index])
