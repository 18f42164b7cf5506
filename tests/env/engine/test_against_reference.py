"""The engine plays as the slow reference does."""

import random
from collections import Counter

import numpy as np
import pytest

import silvergold_env as sg
from reference import DRAWINGS, ReferenceGame
from silvergold_env.engine.state import GOAL_RULES, HAND_RULES
from tabletop import PLAYERS, player, position, small_rules

every_option = pytest.mark.parametrize(
    ("goal_rule", "hand_rule"),
    [(goals, hand) for goals in GOAL_RULES for hand in HAND_RULES],
)


def assert_same(game, reference, moves):
    assert game.legal_actions() == sorted(moves)
    assert np.flatnonzero(game.action_mask()).tolist() == sorted(moves)
    assert game.scores() == reference.scores()
    assert (game.is_over, game.winners(), game.finisher) == (reference.is_over, reference.winners(), reference.finisher)
    data = game.to_dict()
    assert (data["to_move"], data["drawn"], data["deck"]) == (reference.to_move, reference.drawn, reference.deck)
    for ours, theirs in zip(data["players"], reference.players, strict=True):
        assert (ours["hand"], ours["strikes"]) == (theirs.hand, theirs.strikes)
        assert [goal["progress"] for goal in ours["goals"]] == [theirs.progress(goal) for goal in theirs.goals]
        assert {divmod(sg.cell_number(cell), 8) for shape in ours["placed"] for cell in shape} == theirs.covered


def play_side_by_side(start, chooser):
    """Play a position out in the reference and in an environment for each reward. Returns the reference."""
    reference, game = ReferenceGame(start), sg.Game.from_dict(start)
    by_outcome, by_score = (sg.env(game.players, game.rules, reward, "raise") for reward in ("outcome", "score"))
    for env in (by_outcome, by_score):
        env.reset(options={"game": game})
    while moves := reference.moves():
        assert_same(game, reference, moves)
        if (other := chooser.randrange(sg.ACTIONS)) not in moves:
            with pytest.raises(ValueError, match="is illegal"):
                game.play(other)
        # A slot first, so that strikes and cramped cards are as likely as cards with many placements.
        slot = chooser.choice(sorted({action // 512 for action in moves}))
        action = chooser.choice([action for action in sorted(moves) if action // 512 == slot])
        assert {divmod(cell, 8) for cell in game.cells(action)} == moves[action]
        before = reference.scores()
        for move in (reference.play, game.play, by_outcome.step, by_score.step):
            move(action)
        assert list(by_outcome.rewards.values()) == pytest.approx(reference.outcome())
        assert list(by_score.rewards.values()) == np.subtract(reference.scores(), before).tolist()
        assert set(by_outcome.terminations.values()) == {reference.is_over}
    assert_same(game, reference, {})
    return reference


def ending(reference):
    """Whether someone finished, whether the deck ran out, and whether the win is shared."""
    return reference.finisher is not None, not reference.deck, len(reference.winners()) > 1


@every_option
@pytest.mark.parametrize("players", PLAYERS)
@pytest.mark.parametrize("games", [2, pytest.param(40, marks=pytest.mark.slow)])
def test_full_games_agree(goal_rule, hand_rule, players, games):
    rules = sg.Rules(goal_rule=goal_rule, hand_rule=hand_rule, first_player="random")
    for seed in range(games):
        play_side_by_side(sg.Game(players, rules, seed).to_dict(), random.Random(seed))


@every_option
def test_small_games_agree_whichever_way_they_end(goal_rule, hand_rule):
    rules = small_rules(goal_rule, hand_rule=hand_rule)
    endings = [
        ending(play_side_by_side(sg.Game(players, rules, seed).to_dict(), random.Random(seed)))
        for players in PLAYERS
        for seed in range(10)
    ]
    for happened in zip(*endings, strict=True):
        assert set(happened) == {True, False}


def tiny_position(chooser, goal_rule, hand_rule):
    def cards(count, choices=("I2", "I2", "I2", "L3", "X5")):
        return chooser.choices(choices, k=count)

    def someone():
        hand = cards(3, ("I2", "L3", "X5", None, None))
        if goal_rule == "collect":
            return player(".../..", hand, chooser.choice([{"I2": 1}, {"I2": 2}, {"I2": 1, "L3": 1}]))
        return player(chooser.choice(["aa", "ab", "ab/c.", "a./.a", "aab/.b"]), hand)

    seats = [someone() for _ in range(chooser.choice(PLAYERS))]
    cards_left = {"drawn": cards(1)[0], "deck": cards(chooser.randrange(9))}
    return position(
        *seats, **cards_left, to_move=chooser.randrange(len(seats)), goal_rule=goal_rule, hand_rule=hand_rule
    )


@every_option
def test_tiny_positions_agree_where_ties_last_rounds_and_empty_decks_collide(goal_rule, hand_rule):
    chooser = random.Random(0)
    endings = Counter(
        ending(play_side_by_side(tiny_position(chooser, goal_rule, hand_rule), chooser)) for _ in range(150)
    )
    assert len(endings) == 6  # every combination, since a game ends by a finisher, the deck or both


@pytest.mark.parametrize("card", [*DRAWINGS, "rail", "frame"])
def test_each_card_reaches_every_edge_and_never_wraps_round(card):
    shapes = {"rail": "########", "frame": "########/" + "#......./" * 6 + "##......"}
    whole_board = player("a......./" + "/".join(["." * 8] * 7))
    start = position(whole_board, drawn=card, deck=[card] * 6, shapes=shapes)
    play_side_by_side(start, random.Random(card))
