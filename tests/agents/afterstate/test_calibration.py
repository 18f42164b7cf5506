"""A correction of chances belongs to the model and the tables that it was fitted on."""

import dataclasses

import numpy as np
import pytest

import silvergold_agents
import silvergold_env as sg
from silvergold_agents.afterstate.calibration import calibrated, correction_of
from silvergold_agents.registry import model_of
from silvergold_env.game.planning import rebuilt_records


def corrected(model, players, rules, asked_about=None):
    game = sg.Game(players, asked_about or rules, seed=0)
    root = rebuilt_records(game.observe(0)[None], game.rules, 0)
    lost, even, won = calibrated(np.array([0, 0.5, 1]), root, correction_of(model, sg.Rules.load(rules)))
    assert (lost, won) == (0, 1)
    return even


@pytest.mark.parametrize("name", ["ppo-v1", "master-v1"])
def test_only_the_fitted_tables_are_corrected(name):
    model = model_of(name)
    assert 0.4 < corrected(model, 2, "standard") == corrected(model, 2, sg.Rules(first_player="random")) < 0.5
    assert corrected(model, 2, "collect") > 0.5
    others = [
        (1, "standard"),
        (3, "standard"),
        (4, "collect"),
        (2, "rulebook"),
        (2, "tight"),
        (2, "standard", "choose"),
    ]
    assert {corrected(model, *table) for table in others} == {0.5}


@pytest.mark.parametrize("name", ["ppo-v1", "master-v1"])
def test_a_copy_of_the_model_keeps_its_correction_and_one_that_learned_on_has_none(name, tmp_path):
    model = model_of(name)
    model.save(tmp_path / "copy")
    dataclasses.replace(model, weights={**model.weights, "second": 2 * model.weights["second"]}).save(tmp_path / "mine")
    agents = [silvergold_agents.load(each) for each in (name, tmp_path / "copy", tmp_path / "mine")]
    shipped, copy, mine = (getattr(agent, "without_search", agent)._correction for agent in agents)
    assert shipped == copy == correction_of(model, sg.Rules()) and shipped and mine is None
