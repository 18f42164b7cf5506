"""Cases worked out by hand. Results are (seeds, tasks)."""

import math

import numpy as np
import pytest

from silvergold_training.benchmark import statistics


def test_the_trimmed_mean_drops_a_quarter_of_whole_runs_at_each_end():
    assert statistics.trimmed_mean(np.array([[-100, 3], [0, 4], [1, 8], [2, 100]])) == (1 + 2 + 3 + 4) / 4
    assert statistics.trimmed_mean(np.array([[0, 1, 2], [4, 9, 100]])) == (1 + 2 + 4 + 9) / 4
    assert statistics.trimmed_mean(np.array([[1.0], [2.0], [6.0]])) == 3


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
    assert statistics.estimate(statistics.trimmed_mean, np.array([[0.0, 10.0]] * 4)) == (5, 5, 5)


def test_the_bootstrap_draws_each_tasks_seeds_apart():
    """The mean of 2 tasks of (0, 0, 3) is Binomial(6, 1/3) / 2, whose 2.5% and 97.5% points are 0 and 4 / 2."""
    runs = np.array([[0.0, 0.0], [0.0, 0.0], [3.0, 3.0]])
    assert statistics.estimate(lambda sample: sample.mean(axis=(-2, -1)), runs) == (1, 0, 2)


def test_one_tasks_interval_is_students():
    assert statistics.mean_over_seeds([1, 2, 3]) == pytest.approx((2, 2 - 4.3027 / 3**0.5, 2 + 4.3027 / 3**0.5), 1e-3)


def test_two_seeds_give_no_interval():
    for value, low, high in (
        statistics.mean_over_seeds([1, 3]),
        statistics.interquartile_mean_interval(np.array([[1.0], [3.0]])),
        statistics.estimate(statistics.trimmed_mean, np.array([[1.0], [3.0]])),
    ):
        assert value == 2 and math.isnan(low) and math.isnan(high)


@pytest.mark.parametrize("seeds", [1, 4, 5, 8])
def test_the_same_task_means_give_the_same_interquartile_mean_with_any_number_of_seeds(seeds):
    assert statistics.interquartile_mean(np.tile([1, 2, 9], (seeds, 1))) == pytest.approx((1 + 4 * 2 + 9) / 6)


def test_the_headline_interval_is_the_wider_of_the_jackknifes_and_the_plain_means():
    """Of one task's (0, 0, 1, 2, 2), the IQMs without one seed are 1.5, 1.5, 1, 0.5, 0.5: a variance of 4 / 5."""
    for runs, error in ([0, 0, 1, 2, 2], (4 / 5) ** 0.5), ([-9, 1, 1, 1, 11], 10**0.5):
        interval = statistics.interquartile_mean_interval(np.array(runs, float)[:, None])
        assert interval == pytest.approx((1, 1 - 2.7764 * error, 1 + 2.7764 * error), 1e-3)


# Each draws results of the shape (..., seeds, tasks) from a generator and (..., seeds).
STUDIES = {
    "like the standard suite": lambda rng, n: rng.normal([1.44, 1.12, 1.08], [0.006, 0.006, 0.015], (*n, 3)),
    "tasks far apart": lambda rng, n: rng.normal([0, 1, 5], 0.02, (*n, 3)),
    "one task": lambda rng, n: rng.normal(size=(*n, 1)),
    "eight tasks alike": lambda rng, n: rng.normal(size=(*n, 8)),
    "one noisy task": lambda rng, n: rng.normal([0, 5, 10], [1, 0.01, 0.01], (*n, 3)),
    "skewed": lambda rng, n: [0, 0.3, 0.6] - rng.exponential(0.1, (*n, 3)),
    "a seed's luck is shared": lambda rng, n: rng.normal([0, 1, 2], 0.02, (*n, 3)) + rng.normal(0, 0.05, (*n, 1)),
}


def coverage(interval, study, repeats):
    rng = np.random.default_rng(0)
    population = np.sort(STUDIES[study](rng, (100_000,)), axis=None)
    truth = population[len(population) // 4 : -len(population) // 4].mean()
    return np.mean([low <= truth <= high for _, low, high in map(interval, STUDIES[study](rng, (repeats, 5)))])


@pytest.mark.parametrize("study", STUDIES)
def test_the_headline_interval_holds_the_true_value_at_five_seeds(study):
    assert 0.92 <= coverage(statistics.interquartile_mean_interval, study, 1000) <= 0.99


def test_rliables_interval_does_not_hold_it_when_the_tasks_are_far_apart():
    assert coverage(lambda runs: statistics.estimate(statistics.trimmed_mean, runs), "tasks far apart", 20) < 0.5


@pytest.mark.slow
def test_rliables_figure_is_what_rliable_gives():
    library, metrics = (pytest.importorskip(f"rliable.{name}") for name in ("library", "metrics"))
    runs = np.random.default_rng(0).normal([0, 0.5, 1], 0.3, (5, 3))
    values, intervals = library.get_interval_estimates(
        {"it": runs}, lambda sample: np.array([metrics.aggregate_iqm(sample)]), reps=5000
    )
    value, low, high = statistics.estimate(statistics.trimmed_mean, runs)
    assert value == pytest.approx(values["it"][0])
    assert [low, high] == pytest.approx(intervals["it"].ravel(), abs=0.1 * (high - low))  # the samples differ
