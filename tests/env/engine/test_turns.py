"""Each rule of a turn, on a position small enough to work out by hand."""

import itertools

import pytest

import silvergold_env as sg
from tabletop import covering, player, typed_game


def lay(game, cells, slot=0):
    game.play(covering(game, cells, slot))


def slots_offered(game):
    return sorted({"strike" if action == sg.STRIKE else str(action // 512) for action in game.legal_actions()})


def test_a_complete_goal_scores_its_number_a_started_one_nothing_and_an_untouched_one_minus_its_number():
    game = typed_game(player("aab/bbc/ccc"), drawn="I3")
    assert game.scores() == [-9]
    lay(game, "a1 b1 c1")
    assert game.scores() == [2 + 0 - 4]


def test_a_later_shape_shares_an_edge_and_a_corner_is_not_enough():
    game = typed_game(player("..~~/.~../~~~a"))
    lay(game, "a1 b1")
    assert game.legal_actions() == [sg.STRIKE]


@pytest.mark.parametrize(
    ("hand_rule", "drawn", "hand", "offered"),
    [
        ("reserve", "I2", ["I2", "X5"], ["0", "1"]),
        ("reserve", "X5", [None, "I2"], ["2", "strike"]),
        ("choose", "X5", [None, "I2"], ["2"]),
        ("choose", "X5", ["O4"], ["strike"]),
        ("drawn", "I2", ["I2"], ["0"]),
        ("drawn", "X5", ["I2"], ["strike"]),
    ],
)
def test_the_hand_rule_says_which_cards_may_be_placed_and_when_to_strike(hand_rule, drawn, hand, offered):
    assert slots_offered(typed_game(player("aaa", hand), drawn=drawn, hand_rule=hand_rule)) == offered


@pytest.mark.parametrize(("hand_rule", "refill"), [("reserve", None), ("choose", "X5")])
def test_a_placed_hand_card_leaves_its_slot_empty_or_to_the_drawn_card(hand_rule, refill):
    game = typed_game(player("aaa", ["O4", "I2", "T4"]), drawn="X5", hand_rule=hand_rule)
    lay(game, "a1 b1", slot=2)
    assert game.hand(0) == ["O4", refill, "T4"]
    assert game.to_dict()["players"][0]["strikes"] == 0


def test_a_strike_discards_the_drawn_card_and_costs_nothing():
    game = typed_game(player("aa", ["O4"]), drawn="X5", deck=["L3", "T4"])
    game.play(sg.STRIKE)
    assert (game.scores(), game.hand(0), game.drawn) == ([-2], ["O4", None, None], "L3")
    assert game.to_dict()["players"][0]["strikes"] == 1


@pytest.mark.parametrize(
    ("hand", "slot", "hand_after", "drawn_next"),
    [
        ([None, "X5", None], 0, ["O4", "X5", "T4"], "S4"),
        (["X5", "X5", None], 0, ["X5", "X5", "O4"], "T4"),
        (["X5", "X5", "X5"], 0, ["X5", "X5", "X5"], "O4"),
        (["X5", "I2", "X5"], 2, ["X5", "O4", "X5"], "T4"),
    ],
)
def test_each_completed_goal_earns_a_card_for_the_lowest_empty_slot(hand, slot, hand_after, drawn_next):
    game = typed_game(player("abc", hand), deck=["O4", "T4", "S4", "L4"])
    lay(game, "a1 b1", slot)
    assert (game.hand(0), game.drawn) == (hand_after, drawn_next)


def test_the_last_card_is_played_if_it_was_drawn():
    game = typed_game(player("aaa"), player("aa"), deck=["I2"])
    lay(game, "a1 b1")
    assert (game.is_over, game.deck_size) == (False, 0)
    lay(game, "a1 b1")
    assert game.winners() == [1]


def test_earning_the_last_card_ends_the_game_and_cuts_the_last_round_short():
    game = typed_game(player("aa"), player("aa"), deck=["O4"])
    lay(game, "a1 b1")
    assert (game.is_over, game.hand(0)[0], game.drawn, game.legal_actions()) == (True, "O4", None, [])


def test_after_a_finisher_every_other_seat_moves_once_and_a_second_finisher_changes_nothing():
    game = typed_game(player("aaa"), player("aa"), player("aa"), to_move=1)
    movers = []
    while not game.is_over:
        assert game.winners() == []
        movers.append(game.to_move)
        lay(game, "a1 b1")
    assert (movers, game.finisher, game.winners()) == ([1, 2, 0], 1, [1, 2])


def test_a_solo_finisher_ends_the_game_at_once():
    game = typed_game(player("aa.."))
    lay(game, "a1 b1")
    assert game.is_over


def test_under_collect_progress_stops_at_the_number_and_earns_one_card():
    game = typed_game(player("......", goals={"I2": 1, "X5": 2}), goal_rule="collect")
    lay(game, "a1 b1")
    lay(game, "c1 d1")
    assert (game.scores(), game.hand(0)) == ([1 - 2], ["I2", None, None])


@pytest.mark.parametrize(
    "wins", [wins for seats in (2, 3, 4) for wins in itertools.product([True, False], repeat=seats) if any(wins)]
)
def test_payoffs_sum_to_zero_for_every_pattern_of_ties(wins):
    game = typed_game(*(player("a" if won else "aa") for won in wins), drawn="X5", deck=[])
    env = sg.env(len(wins))
    env.reset(options={"game": game})
    env.step(sg.STRIKE)
    paid = list(env.rewards.values())
    assert sum(paid) == pytest.approx(0)
    assert paid == pytest.approx([(len(wins) * won / sum(wins) - 1) / (len(wins) - 1) for won in wins])
