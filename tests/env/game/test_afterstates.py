"""`sg.afterstates`, against really playing each move."""

import collections
import random

import numpy as np
import pytest

import silvergold_env as sg
from tabletop import PLAYERS, after, covering, player, positions_of, small_rules, turns, typed_game

RULES = dict(sg.PRESETS) | {
    f"own-{goal_rule}-{hand_rule}": small_rules(goal_rule, hand_rule=hand_rule)
    for goal_rule, hand_rule in (("cover", "reserve"), ("cover", "choose"), ("collect", "drawn"))
}
ENTRIES = {entry.name: slice(entry.start, entry.start + entry.size) for entry in (*sg.SEAT_TABLE, *sg.SHARED_TABLE)}
SEAT_TABLE = [plane.name for plane in sg.observation_planes(1)].index("seat_0/seat_table")
FIRST_CARD, SHARED_TABLE = -5, -1


def entry(planes, table, name):
    return planes[table].reshape(-1)[ENTRIES[name]]


def of_game(game):
    return sg.afterstates(game.observe(game.to_move)[None], game.action_mask()[None], game.rules)


def really_played(game, action):
    """The game after a move, the mover's planes with the new cards rubbed out, and how many it earned."""
    played, mover = game.clone(), game.to_move
    played.play(action)
    held = game.hand(mover)
    if action != sg.STRIKE and (slot := sg.decode_action(action).slot):
        held[slot - 1] = game.drawn if game.rules.hand_rule == "choose" else None
    earned = [slot for slot, card in enumerate(played.hand(mover), 1) if card != held[slot - 1]]
    planes = played.observe(mover)
    for slot in earned + [0] * (not played.is_over):
        entry(planes, SHARED_TABLE, "unseen")[entry(planes, SHARED_TABLE, "slot_card")[slot] - 1] += 1
        entry(planes, SHARED_TABLE, "slot_card")[slot] = planes[FIRST_CARD + slot] = 0
    entry(planes, SHARED_TABLE, "deck_size")[0] += not played.is_over
    return played, planes, len(earned)


@pytest.mark.parametrize("name", RULES)
def test_an_afterstate_is_the_played_game_without_the_new_cards(name):
    met, chooser = collections.Counter(), random.Random(0)
    for players in PLAYERS:
        for seed in range(4 if name.startswith("own") else 1):
            for game in positions_of(sg.Game(players, RULES[name], seed), seed):
                found, mover = of_game(game), game.to_move
                assert found.actions.tolist() == game.legal_actions()
                for row in chooser.sample(range(len(found.actions)), min(len(found.actions), 12)):
                    played, planes, earned = really_played(game, found.actions[row])
                    assert np.array_equal(found.observations[row], planes)
                    assert found.score_changes[row] == played.scores()[mover] - game.scores()[mover]
                    assert found.done[row] == played.is_over
                    met.update(earned=earned, done=played.is_over, finished=played.finisher != game.finisher)
    assert met["done"]
    if name.startswith("own"):  # under the other hand rules a hand stays full, and earns nothing
        assert met["finished"] and (met["earned"] or RULES[name].hand_rule != "reserve")


def test_an_earned_card_is_counted_in_the_hand_and_has_no_name():
    game = typed_game(player("aa.", hand=["L3"]), player("aa.", hand=["O4"]), deck=["X5", "T4", "T4"])
    found = of_game(game)
    row = found.actions.tolist().index(covering(game, "a1 b1"))
    planes = found.observations[row]
    shared = {name: entry(planes, SHARED_TABLE, name).tolist() for name, *_ in sg.SHARED_TABLE}
    assert entry(planes, SEAT_TABLE, "hand_size") == 2
    assert shared["slot_card"] == [0, 1 + list(game.rules.cards).index("L3"), 0, 0]
    assert shared["unseen"] == entry(game.observe(0), SHARED_TABLE, "unseen").tolist()
    assert (shared["deck_size"], shared["to_move"], shared["finisher"]) == ([2], [1], [1])
    assert (found.score_changes[row], found.done[row]) == (4, False)


@pytest.mark.parametrize("players", PLAYERS)
def test_whatever_the_hidden_cards_are_the_afterstates_are_those_of_the_real_game(players):
    rules = small_rules()
    for game in positions_of(sg.Game(players, rules, 1)):
        if not game.is_over:
            found = of_game(game)
            for seed in range(2):
                other = sg.Game.from_observation(game.observe(game.to_move), rules, seed)
                for action, planes in zip(found.actions, found.observations, strict=True):
                    assert np.array_equal(really_played(other, action)[1], planes)


def test_a_batch_gives_the_allowed_moves_in_order_of_game_and_action():
    observations, masks = turns()
    masks[0, np.flatnonzero(masks[0])[::2]] = masks[2] = 0
    found = sg.afterstates(observations.astype(np.float32), masks.astype(bool))
    assert np.array_equal((found.games, found.actions), masks.nonzero())
    alone = [sg.afterstates(observations[[row]], masks[[row]]).observations for row in range(len(masks))]
    assert np.array_equal(found.observations, np.concatenate(alone))
    assert sg.afterstates(observations[:0], masks[:0]).observations.shape == (0, *observations.shape[1:])


def test_a_preset_needs_no_rules_since_the_planes_show_them():
    observations, masks = turns(rules="choose")
    assert all(map(np.array_equal, sg.afterstates(observations, masks), sg.afterstates(observations, masks, "choose")))


def test_bad_input_is_refused_with_its_cause():
    (observations, masks), game, over = turns(), after(3), after(200)
    overlapping, struck = observations.copy(), masks.copy()
    overlapping[4, 1], struck[0, sg.STRIKE] = 1, 1
    for cause, arguments in {
        r"pass observation\[None\]": (observations[0], masks[0]),
        "masks must be numbers of shape": (observations, masks[1:]),
        "not scaled": (observations / 127, masks),
        "observation 4 is not that of a turn": (overlapping, masks),
        "mask 0 does not belong to observation 0: action 2048 .* a strike is not allowed": (observations, struck),
        "mask 1 does not belong to observation 1": (observations, masks[[0] * len(masks)]),
        "mark the illegal actions": (observations, 1 - masks),
        "not to move": (game.observe(1 - game.to_move)[None], game.action_mask()[None]),
        "the game is over": (over.observe(over.to_move)[None], masks[:1]),
        "pass the game's own as `rules`": turns(rules=small_rules()),
    }.items():
        with pytest.raises(ValueError, match=cause):
            sg.afterstates(*arguments)
