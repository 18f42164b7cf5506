import numpy as np
import pytest

import silvergold_agents
import silvergold_env as sg
from silvergold_agents.afterstate.compiled import utility_weights
from silvergold_agents.afterstate.endgame import payoffs_of, solve_endgame
from silvergold_agents.afterstate.kind import compiled_network
from silvergold_agents.registry import model_of
from silvergold_agents.solver import action_values
from silvergold_env.engine.state import HAND_RULES
from silvergold_env.game.lookup_tables import card_table
from silvergold_env.game.planning import rebuilt_records
from tabletop import after, player, typed_game

pytestmark = pytest.mark.filterwarnings("ignore::silvergold_agents.UntrainedRulesWarning")
DECK = {"I2": 2, "I3": 1, "L3": 3, "O4": 2, "T4": 2, "X5": 1}


def solver_of(game, max_states=100_000):
    root, cards = rebuilt_records(game.observe(game.to_move)[None], game.rules, 0), card_table(game.rules)
    payoffs = payoffs_of(root, compiled_network(model_of("master-v1"), game.rules).for_kernels(), np.uint64(0))
    return lambda actions: solve_endgame(root, np.array(actions), cards, payoffs, max_states)


def slow_value(game, action):
    """Of a game with no luck and no choice for the others, found by trying every line."""
    (game := game.clone()).play(action)
    if not game.is_over:
        return max(slow_value(game, following) for following in game.legal_actions())
    (own, *others), (per_chance, per_point) = game.scores(), utility_weights(game.players)
    return per_chance * (0 in game.winners()) / len(game.winners()) + per_point * (own - max(others))


@pytest.mark.parametrize("hand_rule", HAND_RULES)
@pytest.mark.parametrize("goals", [{"star": 1, "moon": 2, "heart": 3, "crown": 5}, [1, 1, 2]], ids=["cover", "collect"])
def test_with_nobody_else_it_has_the_solo_solvers_values(goals, hand_rule):
    goal_rule = "cover" if isinstance(goals, dict) else "collect"
    rules = sg.Rules(goal_rule=goal_rule, hand_rule=hand_rule, goals=goals, deck=DECK, land=13)
    for game in (after(1, 1, rules, seed) for seed in range(4)):
        solve, expected = solver_of(game), action_values(game) * utility_weights(1)[1]
        for action in game.legal_actions():
            assert solve([action])[1] == pytest.approx(expected[action])
        best, value = solve(game.legal_actions())
        assert expected[best] == pytest.approx(value) == np.nanmax(expected)


@pytest.mark.parametrize("cards_left", [2, 3, 4, 5, 6, 7, 9])
@pytest.mark.parametrize("others", [["a"], ["aa"], ["a", "aa"], ["a", "a"]], ids=str)
def test_it_knows_when_the_deck_or_a_finisher_ends_the_game(others, cards_left):
    """One of the others has no room for a card, and one finishes at once. Earned cards shorten the deck."""
    game = typed_game(player("abbc/~~cc/~~d."), *map(player, others), deck=["I2"] * cards_left)
    solve, expected = solver_of(game), [slow_value(game, action) for action in game.legal_actions()]
    assert [solve([action])[1] for action in game.legal_actions()] == pytest.approx(expected)
    assert solve(game.legal_actions())[1] == pytest.approx(max(expected)) and max(expected) > min(expected)


def test_it_gives_up_at_its_limit_of_states():
    game = after(10)
    assert solver_of(game, max_states=100)(game.legal_actions()) is None


def test_master_gives_no_point_away_in_a_small_solo_game():
    rules = sg.Rules(land=14, goals={"star": 2, "moon": 5, "crown": 6}, deck=DECK)
    agent = silvergold_agents.load("master", 1, rules)
    for game in (sg.Game(1, rules, seed) for seed in range(5)):
        while not game.is_over:
            [action], values = agent.act(game.observe(0)[None], game.action_mask()[None]), action_values(game)
            assert values[action] == pytest.approx(np.nanmax(values))
            game.play(action)
