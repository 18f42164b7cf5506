import pickle
import random
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import silvergold_agents
import silvergold_env as sg
from silvergold_agents.arena import play_games
from silvergold_agents.players.optimal import OptimalAgent
from silvergold_agents.solver import TooManyStatesError, action_values
from silvergold_env.engine.state import HAND_RULES
from slow_expectimax import SoloReference, slow_action_values
from tabletop import after, covering, player, typed_game

SMALL = sg.Rules(
    land=16,
    goals={"star": 3, "triangle": 4, "square": 4, "circle": 5},
    deck={"I2": 1, "I3": 1, "L3": 2, "O4": 2, "T4": 2, "S4": 1, "L4": 1},
)


def tiny_rules(goal_rule, hand_rule):
    """Goals that are soon complete, so that cards are earned, and cards that soon fit nowhere."""
    goals = {"star": 1, "moon": 1, "heart": 2, "crown": 4} if goal_rule == "cover" else [1, 1, 2]
    deck = {"dot": 1, "I2": 2, "L3": 2, "O4": 1, "T4": 2, "X5": 1}
    return sg.Rules(goal_rule=goal_rule, hand_rule=hand_rule, shapes={"dot": "#"}, deck=deck, goals=goals, land=10)


def assert_agrees_with_the_reference(game, deck_size, choose):
    """Play on both until so many cards are left in the deck, and compare them on each move from there."""
    reference, known = SoloReference(game.to_dict()), {}
    while not game.is_over:
        if game.deck_size <= deck_size:
            expected = np.full(sg.ACTIONS, np.nan)
            for action, value in slow_action_values(reference, known).items():
                expected[action] = value
            np.testing.assert_allclose(action_values(game), expected, rtol=0, atol=1e-9)
        action = choose(game.legal_actions())
        game.play(action)
        reference.play(action)
    return len(known)


@pytest.mark.parametrize("hand_rule", HAND_RULES)
@pytest.mark.parametrize("goal_rule", ["cover", "collect"])
@pytest.mark.parametrize(
    ("seeds", "deck_size"), [(range(2), 5), pytest.param(range(2, 12), 5, marks=pytest.mark.slow)], ids=["few", "many"]
)
def test_the_values_are_those_of_a_slow_expectimax(goal_rule, hand_rule, seeds, deck_size):
    games = [(sg.Game(1, tiny_rules(goal_rule, hand_rule), seed), random.Random(seed).choice) for seed in seeds]
    assert sum(assert_agrees_with_the_reference(game, deck_size, choose) for game, choose in games) > 20


@pytest.mark.slow
def test_a_whole_game_of_16_cells_has_the_values_of_a_slow_expectimax():
    assert assert_agrees_with_the_reference(sg.Game(1, SMALL, 3), 6, random.Random(3).choice) > 30_000


@pytest.mark.parametrize("rules", sg.PRESETS)
def test_the_end_of_a_full_game_has_the_values_of_a_slow_expectimax(rules):
    shorter = sg.Rules.from_dict(sg.PRESETS[rules].to_dict() | {"deck": dict.fromkeys(sg.PRESETS["standard"].deck, 1)})
    assert assert_agrees_with_the_reference(sg.Game(1, shorter, 1), 1, random.Random(1).choice) > 0


def test_the_same_cells_covered_by_other_cards_are_another_state_under_collect():
    strip, rules = player(".....", goals={"I2": 3, "I4": 2, "dot": 1}), {"goal_rule": "collect", "shapes": {"dot": "#"}}
    game = typed_game(strip, drawn="X5", deck=["I2", "I2", "I4", "dot"], **rules)
    assert assert_agrees_with_the_reference(game, 4, min) > 0


def test_a_gamble_is_worth_its_odds():
    game = typed_game(player("bbaaa"), drawn="I2", deck=["I3", "X5", "O4", "I2"], hand_rule="drawn")
    values = action_values(game)
    # The move earns a card. The 3 points follow if that is the I2, or if it is neither and the I3 is then drawn first.
    assert values[covering(game, "a1 b1")] == pytest.approx(2 + 3 * (1 / 4 + 1 / 2 * 1 / 2))
    assert np.flatnonzero(~np.isnan(values)).tolist() == game.legal_actions()


def test_the_order_of_the_deck_makes_no_difference_and_the_game_is_not_changed():
    game = sg.Game(1, SMALL, 0)
    before = game.to_dict()
    other = sg.Game.from_dict(before | {"deck": before["deck"][::-1]})
    np.testing.assert_array_equal(action_values(game), action_values(other))
    assert game.to_dict() == before != other.to_dict()


@pytest.mark.parametrize("hand_rule", HAND_RULES)
@pytest.mark.parametrize("goal_rule", ["cover", "collect"])
def test_mean_score_plus_mean_regret_is_the_optimum(goal_rule, hand_rule):
    goals = SMALL.goals if goal_rule == "cover" else [1, 1, 2]
    rules = sg.Rules(goal_rule=goal_rule, hand_rule=hand_rule, land=16, goals=goals, deck=SMALL.deck)
    start, chooser, totals = sg.Game(1, rules, 1), random.Random(0), []
    first_values = action_values(start)
    for seed in range(150):
        game, values, regret = sg.Game.from_observation(start.observe(0), rules, seed), first_values, 0.0
        while not game.is_over:
            action = chooser.choice([np.nanargmax(values), chooser.choice(game.legal_actions())])
            regret += np.nanmax(values) - values[action]
            game.play(action)
            values = action_values(game)
        totals.append((game.scores()[0], regret))
    (score, regret), error = np.mean(totals, axis=0), np.sum(totals, axis=1).std() / np.sqrt(len(totals))
    assert score + regret == pytest.approx(np.nanmax(first_values), abs=3.5 * error)
    assert regret > 3.5 * error


def test_a_finished_game_has_no_values():
    assert np.isnan(action_values(after(99, 1, SMALL))).all()


def test_a_limit_that_suffices_does_not_change_the_values():
    game = sg.Game(1, SMALL, 0)
    np.testing.assert_allclose(action_values(game, max_states=30_001), action_values(game), rtol=0, atol=1e-9)


@pytest.mark.parametrize("max_states", [1, 20_000])
def test_too_large_a_position_is_refused(max_states):
    with pytest.raises(TooManyStatesError, match=f"more than {max_states:,} states") as refusal:
        action_values(sg.Game(1, seed=0), max_states)
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)


def test_the_longest_game_fits_the_search():
    game = typed_game(player("a.", hand=["X5"]), drawn="X5", deck=["X5"] * 117 + ["I2"])
    assert action_values(game)[sg.STRIKE] == pytest.approx(1)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="ru_maxrss has other units elsewhere")
def test_the_highest_limit_stays_within_2_gb():
    program = """
import resource, silvergold_env as sg, silvergold_agents.solver as solver
try:
    solver.action_values(sg.Game(1, seed=0), max_states=20_000_000)
except solver.TooManyStatesError:
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024)
"""
    assert int(subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout) < 2e9


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (lambda: [sg.Game(2)], "solo games, and this one has 2 players"),
        (lambda: [sg.Game(1).observe(0)], "must be a Game"),
        (lambda: [sg.Game(1), 0], "max_states"),
        (lambda: [sg.Game(1), 20_000_001], "max_states"),
        (lambda: [sg.Game(1), None], "max_states"),
    ],
)
def test_bad_arguments_are_refused_with_the_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause) as refusal:
        action_values(*arguments())
    assert not isinstance(refusal.value, TooManyStatesError)


def turn(game):
    return game.observe(0)[None], game.action_mask()[None]


def test_optimal_has_no_regret():
    agent = pickle.loads(pickle.dumps(silvergold_agents.load("optimal", 1, SMALL)))
    for game in (sg.Game(1, SMALL, seed) for seed in range(3)):
        while not game.is_over:
            values, [action] = action_values(game), agent.act(*turn(game))
            assert values[action] == np.nanmax(values)
            game.play(action)


def test_optimal_outscores_the_heuristic():
    best, heuristic = (
        play_games([sg.Game(1, SMALL, seed) for seed in range(30)], [silvergold_agents.load(name, 1, SMALL)]).scores
        for name in ("optimal", "heuristic")
    )
    assert best.mean() > heuristic.mean() + 3


def test_optimal_plays_the_best_move_that_the_mask_allows():
    game = typed_game(player("aa../b..."), drawn="I2", deck=[])
    agent, (observations, _) = silvergold_agents.load("optimal", 1), turn(game)
    allowed = [covering(game, "c1 d1"), covering(game, "a2 b2")]
    assert agent.act(observations, np.isin(np.arange(sg.ACTIONS), allowed)[None]).tolist() == allowed[1:]


def test_optimal_refuses_what_it_cannot_solve():
    observations, masks = turn(sg.Game(1, seed=0))
    agent = OptimalAgent(max_states=100)
    with pytest.raises(TooManyStatesError):
        agent.act(observations, masks)
    with pytest.raises(ValueError, match="allows a move that is illegal"):
        agent.act(observations, (np.arange(sg.ACTIONS) == sg.STRIKE)[None])
    with pytest.raises(ValueError, match="mask 0 allows no action"):
        agent.act(observations, 0 * masks)
    with pytest.raises(ValueError, match="no game under these rules"):
        agent.act(0 * observations, masks)
    with pytest.raises(ValueError, match="solo games only"):
        silvergold_agents.load("optimal", 2)


def test_the_manuals_tree_search_is_short_and_gives_away_less_than_its_rollout_policy():
    page = (Path(__file__).parents[2] / "docs" / "search.md").read_text("utf-8")
    source = re.search(r"```python\n(def tree_search.*?)```", page, re.DOTALL)[1]
    exec(source, names := {"np": np, "sg": sg, "silvergold_agents": silvergold_agents})
    games = [sg.Game(1, SMALL, seed) for seed in range(24)]
    for game in games:
        game.play(np.nanargmax(action_values(game)))
    observations, masks = map(np.concatenate, zip(*map(turn, games), strict=True))
    values = np.array(list(map(action_values, games)))
    searched, alone = (
        np.mean(np.nanmax(values, axis=1) - values[np.arange(len(games)), actions])
        for actions in (
            names["tree_search"](observations, SMALL),
            silvergold_agents.load("heuristic", 1, SMALL).act(observations, masks),
        )
    )
    assert len(source.splitlines()) <= 50
    assert searched < alone / 2
