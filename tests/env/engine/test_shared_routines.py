"""The routines with which features and search look one move ahead say what playing the move does."""

import numpy as np
import pytest

import silvergold_env as sg
from silvergold_env.engine.jit.compiler import kernel, widened
from silvergold_env.engine.jit.simd import each, total
from silvergold_env.engine.state import HAND_SIZE, MAX_GOALS
from silvergold_env.engine.turn import (
    card_in,
    cards_drawn_by,
    cards_earned,
    cells_of,
    goal_progress,
    hand_card_after,
    slot_of,
)
from silvergold_env.game.lookup_tables import card_table
from tabletop import positions_of, small_rules


@kernel
def foresee(games, tables, action, alone, by_eights):
    """Each goal's progress, the hand and a count of earned cards: from one move, and summed over eight copies of it."""
    game, cards, slot = games[0], tables[0], slot_of(action)
    mover, card = game.seats[game.to_move], card_in(game, widened(game.to_move), slot)
    cells = cells_of(cards, card, action)
    for goal in range(MAX_GOALS):
        alone[goal] = goal_progress(mover, game.goal_rule, goal, cells, card)
        by_eights[goal] = total(goal_progress(mover, game.goal_rule, goal, each(cells), each(card)))
    for place in range(HAND_SIZE):
        alone[MAX_GOALS + place] = hand_card_after(game, place, slot)
        by_eights[MAX_GOALS + place] = total(hand_card_after(game, place, each(slot)))
    alone[-1], by_eights[-1] = cards_earned(2, slot), total(cards_earned(2, each(slot)))
    return cards_drawn_by(game, cards, action)


@pytest.mark.parametrize("goal_rule", ["cover", "collect"])
@pytest.mark.parametrize("hand_rule", ["reserve", "choose", "drawn"])
def test_one_move_or_eight_are_foreseen_as_they_are_played(goal_rule, hand_rule):
    rules, (alone, by_eights), drawn = small_rules(goal_rule, hand_rule=hand_rule), np.zeros((2, 12), np.int64), set()
    for game in (game for seed in range(6) for game in positions_of(sg.Game(2, rules, seed), seed)):
        for action in set(game.legal_actions()) - {sg.STRIKE}:
            earned = foresee(game._record, card_table(rules), action, alone, by_eights)
            (later := game.clone()).play(action)
            mover = later._record["seats"][0, game.to_move]
            assert (8 * alone == by_eights).all()
            assert (alone[:8] == mover["progress"]).all()
            kept = alone[8:11] >= 0
            assert (alone[8:11] == mover["hand"])[kept].all()
            assert earned == (mover["hand"][~kept] >= 0).sum() == game.deck_size - later.deck_size - (not later.is_over)
            drawn.add(earned)
    assert (1 in drawn) == (hand_rule == "reserve")
