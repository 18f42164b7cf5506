import warnings

import numpy as np
import pytest

import silvergold_agents
import silvergold_env as sg
from silvergold_agents.afterstate.rollouts import Effort, new_work
from silvergold_agents.outcomes import CHANCE, OUTCOMES, SCORE
from silvergold_agents.search.determinization import determinize_all
from silvergold_agents.search.racing import race, value_of_information
from silvergold_agents.search.sequential_halving import best_first
from silvergold_env.engine.state import GAME
from tabletop import after


def test_sequential_halving_ranks_on_common_deals_within_its_budget():
    rounds = []

    def simulate(actions, first, last):
        rounds.append((sorted(actions), first, last))
        totals = np.zeros((len(actions), OUTCOMES))
        totals[:, CHANCE] = actions / 10 * (last - first)
        return totals

    assert best_first(simulate, np.array([3, 7, 1, 5, 2, 8, 4, 6]), 240, 0.0).tolist() == [*range(8, 0, -1)]
    assert rounds == [([*range(1, 9)], 0, 10), ([5, 6, 7, 8], 10, 30), ([7, 8], 30, 70)]


def test_determinizations_differ_and_each_looks_like_the_real_game():
    game = after(7, players=3)
    observation, deals = game.observe(game.to_move), np.zeros(20, GAME)
    turn = silvergold_agents.load("search", 3)._read(observation, game.action_mask())
    determinize_all(turn.root, turn.seed, 0, deals)
    assert len({deal["deck"].tobytes() for deal in deals}) == len(deals)
    assert all((sg.Game._of(deal, game.rules, None).observe(0) == observation).all() for deal in deals[:, None])


def noisy_race(values, priors, budget, noise):
    """The ranking, and the moves and deals of each round."""
    rounds, rng = [], np.random.default_rng(0)

    def simulate(places, first, last):
        rounds.append((len(places), first, last))
        luck = rng.normal(size=last - first)  # which all moves have in common
        return values[places, None] + luck + noise * rng.normal(size=(len(places), last - first))

    return race(simulate, priors, budget).tolist(), rounds


def test_an_easy_race_stops_early_and_overrules_the_network():
    values = np.array([0.1, 0.9, 0.5, 0.3])
    assert noisy_race(values, -values / 10, 2560, 0.01) == ([1, 2, 3, 0], [(4, 0, 16)])


def test_a_hard_race_drops_moves_on_new_deals_within_its_budget():
    ranking, rounds = noisy_race(np.zeros(16), np.zeros(16), 8000, 1.0)
    moves, firsts, lasts = np.transpose(rounds)
    assert sorted(ranking) == [*range(16)] and moves[0] == 16 > moves[-1]
    assert firsts.tolist() == [0, *lasts[:-1]] and 8000 - 16 < moves @ (lasts - firsts) <= 8000


def test_a_race_spends_little_on_moves_that_are_known_to_be_equal_and_much_on_those_that_may_not_be():
    deals = [noisy_race(np.zeros(8), np.zeros(8), 10**6, noise)[1][-1][2] for noise in (0, 0.01, 0.5)]
    assert deals[0] == 16 and 5 * deals[1] < deals[2] < 10**4


@pytest.mark.parametrize("gap", [0, 0.1, 0.5])
def test_the_value_of_information_is_the_mean_gain_from_learning_the_truth(gap):
    leads = np.random.default_rng(0).normal(-gap, 0.3, 400_000)
    assert value_of_information(gap, 0.3) == pytest.approx(leads.clip(0).mean(), rel=0.03)


def test_a_race_without_a_budget_keeps_the_networks_order():
    assert noisy_race(np.zeros(3), np.array([0.2, 0.3, 0.1]), 0, 1.0) == ([1, 0, 2], [])


@pytest.mark.parametrize("depth", [1, 3, 50])
def test_a_rollout_is_the_networks_own_game_whether_or_not_its_choices_are_known(depth):
    rules = sg.Rules(land=30, goals={"star": 3, "moon": 9, "crown": 15}, deck={"L3": 26})  # so nothing is hidden
    with warnings.catch_warnings(action="ignore"):
        agent, game = silvergold_agents.load("master", 1, rules).without_search, sg.Game(1, rules, seed=0)
    turn = agent._read(game.observe(0), game.action_mask())
    actions, effort = agent._rank(turn, 1), Effort(depth, 24, 24)
    found = agent.roll_out(turn, actions, range(3), effort, new_work())[0]
    for _ in range(depth):
        if not game.is_over:
            game.play(actions[0])
        if not game.is_over:
            turn = agent._read(game.observe(0), game.action_mask())
            actions = agent._rank(turn, 1)
    expected = game.scores()[0] if game.is_over else agent._network.q_values(turn.root, actions, np.arange(2))[0, SCORE]
    assert found[:, SCORE] == pytest.approx([expected] * 3) and game.is_over == (depth == 50)
