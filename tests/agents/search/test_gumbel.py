"""Gumbel search on bandits, where the right answers can be worked out by hand."""

import numpy as np
import pytest
from scipy.special import softmax

from silvergold_agents.search.gumbel import gumbel_search, halving_rounds


def search(logits, q_values, rounds, noise=0.0, value=0.0, luck=np.zeros(1000), value_scale=1.0):  # noqa: B008
    logits = np.atleast_2d(np.array(logits, float))

    def simulate(rows, actions, deals):
        assert np.isfinite(logits[rows, actions]).all()
        return np.array(q_values)[actions] + luck[deals]

    return gumbel_search(logits, np.full(len(logits), value), simulate, noise, rounds, value_scale)


def test_the_rounds_are_those_of_the_papers_example():
    assert halving_rounds(16, 200) == [(16, 3), (8, 6), (4, 12), (2, 28)]


@pytest.mark.parametrize("considered", [2, 3, 8, 50])
@pytest.mark.parametrize("simulations", [2, 3, 8, 17, 256])
def test_the_rounds_keep_to_the_budget_and_use_nearly_all_of_it(considered, simulations):
    rounds = halving_rounds(considered, simulations)
    assert 0 <= simulations - sum(racing * deals for racing, deals in rounds) < rounds[0][0]


def test_the_improved_policy_completes_untried_moves_with_the_mixed_value():
    found = search(np.log([0.5, 0.3, 0.2]), [0.1, 0.2, 9], [(2, 2)], value=-0.1, value_scale=0.1)
    mixed = (-0.1 + 4 * (0.5 * 0.1 + 0.3 * 0.2) / 0.8) / 5
    completed = np.array([0.1, 0.2, mixed])
    expected = softmax(np.log([0.5, 0.3, 0.2]) + (50 + 2) * 0.1 * completed)
    np.testing.assert_allclose(found.policy[0], expected)
    assert (found.actions[0], found.simulations) == (1, 4) and found.values[0] == pytest.approx(expected @ completed)


def test_with_noise_it_samples_the_policy_where_the_moves_are_equal():
    noise = np.random.default_rng(0).gumbel(size=(20_000, 3))
    found = search(np.tile(np.log([0.5, 0.3, 0.2]), (len(noise), 1)), [0, 0, 0], halving_rounds(2, 2), noise)
    assert np.bincount(found.actions) / len(noise) == pytest.approx([0.5, 0.3, 0.2], abs=0.01)


def test_two_simulations_improve_the_policy_where_its_two_likeliest_moves_would_not():
    """The paper's example 1: the policy's own mean is 0.2, and that of its two likeliest moves is 0."""
    noise = np.random.default_rng(0).gumbel(size=(20_000, 3))
    found = search(np.tile(np.log([0.5, 0.3, 0.2]), (len(noise), 1)), [0, 0, 1], halving_rounds(2, 2), noise)
    is_sampled = 0.2 + 0.5 * 0.2 / 0.5 + 0.3 * 0.2 / 0.7
    assert (found.actions == 2).mean() == pytest.approx(is_sampled, abs=0.01)


def test_luck_that_all_moves_share_does_not_favour_those_that_were_dropped_early():
    logits, q_values, rounds = np.zeros(8), np.arange(8) / 100, halving_rounds(8, 48)
    lucky = search(logits, q_values, rounds, luck=np.random.default_rng(0).normal(size=1000))
    np.testing.assert_allclose(lucky.policy, search(logits, q_values, rounds).policy)
    assert lucky.actions[0] == 7


def test_forbidden_moves_are_never_tried_and_a_forced_move_costs_nothing():
    logits = [[-np.inf, 0, -np.inf, -np.inf], [-np.inf, 0, -np.inf, 0]]
    found = search(logits, [9, 0, 9, 1], [(4, 1), (2, 2)], value=0.25)
    assert (found.actions.tolist(), found.simulations, found.values[0]) == ([1, 3], 6, 0.25)
    assert not found.policy[:, [0, 2]].any()
