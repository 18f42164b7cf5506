"""Cases worked out by hand. Results are (seeds, tasks)."""

import math

import numpy as np
import pytest

from silvergold_training.benchmark import statistics


def test_the_interquartile_mean_drops_a_quarter_at_each_end():
    assert statistics.interquartile_mean(np.array([[-100, 3], [0, 4], [1, 8], [2, 100]])) == (1 + 2 + 3 + 4) / 4
    assert statistics.interquartile_mean(np.array([[0, 1, 2], [4, 9, 100]])) == (1 + 2 + 4 + 9) / 4
    assert statistics.interquartile_mean(np.array([[1.0], [2.0], [6.0]])) == 3


def test_a_profile_counts_the_runs_strictly_above_each_threshold():
    fractions = statistics.profile(np.array([[0.0, 1.0], [0.5, 2.0]]), np.array([-1, 0, 0.75, 1, 2]))
    assert fractions.tolist() == [1, 0.75, 0.5, 0.25, 0]


def test_improvement_compares_within_a_task_and_counts_a_tie_as_half():
    first, second = np.array([[1, 10], [3, 20]]), np.array([[1, 30], [2, 40], [5, 15]])
    on_each_task = (0.5 + 2) / 6, 1 / 6
    assert statistics.improvement(first, second) == pytest.approx(np.mean(on_each_task))
    assert statistics.improvement(second, first) == pytest.approx(1 - np.mean(on_each_task))


def test_the_bootstrap_never_mixes_tasks():
    """Seeds that agree leave no doubt, however far apart the tasks are."""
    assert statistics.estimate(statistics.interquartile_mean, np.array([[0.0, 10.0]] * 4)) == (5, 5, 5)


def test_the_bootstrap_draws_each_tasks_seeds_apart():
    """The mean of 2 tasks of (0, 0, 3) is Binomial(6, 1/3) / 2, whose 2.5% and 97.5% points are 0 and 4 / 2."""
    runs = np.array([[0.0, 0.0], [0.0, 0.0], [3.0, 3.0]])
    assert statistics.estimate(lambda sample: sample.mean(axis=(-2, -1)), runs) == (1, 0, 2)


def test_one_tasks_interval_is_students():
    assert statistics.mean_over_seeds([1, 2, 3]) == pytest.approx((2, 2 - 4.3027 / 3**0.5, 2 + 4.3027 / 3**0.5), 1e-3)


def test_two_seeds_give_no_interval():
    for value, low, high in (
        statistics.mean_over_seeds([1, 3]),
        statistics.estimate(statistics.interquartile_mean, np.array([[1.0], [3.0]])),
    ):
        assert value == 2 and math.isnan(low) and math.isnan(high)
