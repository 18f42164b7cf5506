import numpy as np
import pytest
from scipy import stats

from silvergold_agents.arena import mean_interval, share_interval
from silvergold_agents.arena.elo import elo_ratings
from silvergold_agents.arena.results import standings
from silvergold_env import Rules


def simulate_deals(rng, matches, deals, share, alike):
    """Two games a deal. With chance `alike` the second repeats the first; below 0, it tends to be the opposite."""
    luck = rng.random((matches, deals, 2))
    tied = rng.random((matches, deals)) < abs(alike)
    luck[..., 1] = np.where(tied, luck[..., 0] if alike > 0 else 1 - luck[..., 0], luck[..., 1])
    return luck < share


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


@pytest.mark.parametrize("alike", [-0.7, 0, 0.7])
@pytest.mark.parametrize(("deals", "share"), [(50, 0.5), (200, 0.5), (100, 0.7), (100, 0.95), (500, 0.99), (500, 0.02)])
def test_share_intervals_cover_the_truth_about_95_times_in_100(deals, share, alike):
    matches = simulate_deals(np.random.default_rng(0), 2000, deals, share, alike)
    assert 0.93 < np.mean([covers(share_interval(match), share) for match in matches]) < 0.98


@pytest.mark.parametrize("deals", [10, 50, 200])
def test_coverage_holds_on_average_when_hardly_a_game_is_lost(deals):
    rng = np.random.default_rng(1)
    truths = rng.uniform(0.97, 1, 3000)
    matches = simulate_deals(rng, len(truths), deals, truths[:, None, None], 0.3)
    assert np.mean([covers(share_interval(match), truth) for match, truth in zip(matches, truths, strict=True)]) > 0.94


def test_counting_games_as_independent_would_fail_that_test():
    matches = simulate_deals(np.random.default_rng(0), 2000, 200, 0.5, 0.7)
    assert np.mean([covers(share_interval(match.ravel()), 0.5) for match in matches]) < 0.9


def test_whole_wins_and_losses_give_jeffreys_interval():
    assert share_interval([1] * 17 + [0] * 3) == pytest.approx((0.85, *stats.beta(17.5, 3.5).interval(0.95)))
    assert share_interval([1] * 20) == pytest.approx((1, stats.beta(20.5, 0.5).ppf(0.025), 1))


def test_a_mean_has_students_interval_over_the_deals():
    scores = np.random.default_rng(0).normal(10, 8, (15, 2))
    expected = stats.ttest_1samp(scores.mean(axis=1), 0).confidence_interval()
    assert mean_interval(scores) == pytest.approx((scores.mean(), *expected))


@pytest.mark.parametrize("values", [[], 0.5, [np.nan], [1.5]])
def test_an_interval_refuses_what_are_not_shares(values):
    with pytest.raises(ValueError, match=r"finite numbers|from 0 to 1"):
        share_interval(values)


@pytest.mark.parametrize(("agents", "deals"), [(2, 1), (2, 500), (8, 10_000)])
def test_winning_every_game_gives_a_finite_rating_with_a_width(agents, deals):
    beats = np.broadcast_to(np.tri(agents, k=-1), (deals, agents, agents))
    ratings = np.array(elo_ratings(beats))
    assert np.isfinite(ratings).all()
    assert (np.diff(ratings[:, 0]) > 0).all()
    assert (ratings[:, 1] < ratings[:, 2]).all()
    assert ratings[:, 0].sum() == pytest.approx(0, abs=0.1)
    if agents == 2:
        assert ratings[1, 0] - ratings[0, 0] == pytest.approx(400 * np.log10(2 * deals + 1), abs=0.02)


@pytest.mark.parametrize("truth", [pytest.param((-60, 0, 60), marks=pytest.mark.slow), (-330, 30, 300)])
@pytest.mark.slow
def test_a_round_robins_intervals_cover_the_true_ratings(truth):
    rng, lineups, hits = np.random.default_rng(2), [(0, 1), (0, 2), (1, 2)], []
    for _ in range(150):
        scores = []
        for one, other in lineups:
            won = simulate_deals(rng, 1, 150, 1 / (1 + 10 ** ((truth[other] - truth[one]) / 400)), 0.5)[0]
            scores.append(np.stack([won, ~won], axis=-1).astype(int))
        found = standings("abc", lineups, scores, Rules())
        hits += [agent.elo_low <= elo <= agent.elo_high for agent, elo in zip(found, truth, strict=True)]
    assert 0.92 < np.mean(hits) < 0.98
