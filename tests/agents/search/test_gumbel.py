"""Gumbel search on bandits, where the right answers can be worked out by hand."""

import numpy as np
import pytest
from scipy.special import softmax

from silvergold_agents.search.gumbel import GumbelSearch
from silvergold_agents.search.sequential_halving import halving_rounds


def search(logits, q_values, budget, noise=0.0, value=0.0, luck=np.zeros(1000), **settings):  # noqa: B008
    logits = np.atleast_2d(np.array(logits, float))

    def simulate(rows, actions, deals):
        assert np.isfinite(logits[rows, actions]).all()
        return np.array(q_values)[actions] + luck[deals]

    return GumbelSearch(*budget, **settings)(logits, np.full(len(logits), value), simulate, noise)


def test_the_rounds_are_those_of_the_papers_example():
    assert halving_rounds(16, 200) == [(16, 3), (8, 6), (4, 12), (2, 28)]


@pytest.mark.parametrize("considered", [2, 3, 8, 50])
@pytest.mark.parametrize("simulations", [2, 3, 8, 17, 256])
def test_the_rounds_keep_to_the_budget_and_use_nearly_all_of_it(considered, simulations):
    rounds = halving_rounds(considered, simulations)
    assert 0 <= simulations - sum(racing * deals for racing, deals in rounds) < rounds[0][0]


@pytest.mark.parametrize("version", [0, 1])
def test_the_improved_policy_completes_untried_moves_with_the_mixed_value(version):
    found = search(np.log([0.5, 0.3, 0.2]), [0.1, 0.2, 9], (2, 4), value=-0.1, version=version)
    mixed = (-0.1 + 4 * (0.5 * 0.1 + 0.3 * 0.2) / 0.8) / 5
    completed = np.array([0.1, 0.2, mixed])
    scaled = (completed - completed.min()) / np.ptp(completed) if version else completed
    expected = softmax(np.log([0.5, 0.3, 0.2]) + (50 + 2) * 0.1 * scaled)
    np.testing.assert_allclose(found.policy[0], expected)
    assert (found.actions[0], found.simulations) == (1, 4) and found.values[0] == pytest.approx(expected @ completed)


def test_with_noise_it_samples_the_policy_where_the_moves_are_equal():
    noise = np.random.default_rng(0).gumbel(size=(20_000, 3))
    found = search(np.tile(np.log([0.5, 0.3, 0.2]), (len(noise), 1)), [0, 0, 0], (2, 2), noise)
    assert np.bincount(found.actions) / len(noise) == pytest.approx([0.5, 0.3, 0.2], abs=0.01)


def test_two_simulations_improve_the_policy_where_its_two_likeliest_moves_would_not():
    """The paper's example 1: the policy's own mean is 0.2, and that of its two likeliest moves is 0."""
    noise = np.random.default_rng(0).gumbel(size=(20_000, 3))
    found = search(np.tile(np.log([0.5, 0.3, 0.2]), (len(noise), 1)), [0, 0, 1], (2, 2), noise)
    is_sampled = 0.2 + 0.5 * 0.2 / 0.5 + 0.3 * 0.2 / 0.7
    assert (found.actions == 2).mean() == pytest.approx(is_sampled, abs=0.01)


def test_luck_that_all_moves_share_does_not_favour_those_that_were_dropped_early():
    logits, q_values, budget = np.zeros(8), np.arange(8) / 100, (8, 48)
    lucky = search(logits, q_values, budget, luck=np.random.default_rng(0).normal(size=1000), version=0)
    np.testing.assert_allclose(lucky.policy, search(logits, q_values, budget, version=0).policy)
    assert lucky.actions[0] == 7


def test_forbidden_moves_are_never_tried_and_a_forced_move_costs_nothing():
    logits = [[-np.inf, 0, -np.inf, -np.inf], [-np.inf, 0, -np.inf, 0]]
    found = search(logits, [9, 0, 9, 1], (4, 8), value=0.25)
    assert (found.actions.tolist(), found.simulations, found.values[0]) == ([1, 3], 8, 0.25)
    assert not found.policy[:, [0, 2]].any()


@pytest.mark.parametrize(("factor", "shift"), [(100, 0), (0.01, 3)])
def test_the_units_of_the_reward_change_nothing(factor, shift):
    rng = np.random.default_rng(0)
    logits, q_values, luck = rng.normal(size=(5, 12)), rng.normal(size=12), rng.normal(size=1000)
    plain = search(logits, q_values, (8, 32), value=0.3, luck=luck)
    other = search(logits, factor * q_values + shift, (8, 32), value=factor * 0.3 + shift, luck=factor * luck)
    np.testing.assert_allclose(other.policy, plain.policy, atol=1e-9)
    assert (other.actions == plain.actions).all()


def test_each_position_spends_the_budget_on_the_moves_that_it_has_whatever_the_others_have():
    logits, q_values = np.where(np.tri(9), 0, -np.inf)[1:], np.arange(9) / 10  # from two moves to nine
    alone, together = [search(row, q_values, (8, 64)) for row in logits], search(logits, q_values, (8, 64))
    assert alone[0].simulations == 64 and all(63 <= each.simulations <= 64 for each in alone)
    np.testing.assert_allclose(together.policy, [each.policy[0] for each in alone])
    assert search(logits[0], q_values, (8, 64), version=0).simulations == 42
