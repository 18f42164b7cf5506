"""Action numbers, their words, and the reasons for refusing them."""

import numpy as np
import pytest

import silvergold_env as sg
from reference import DRAWINGS, orient
from silvergold_env import encode_action
from tabletop import after, covering, player, positions_of, small_rules, typed_game


def test_encode_decode_and_describe_agree_for_every_action():
    cards = ["L4", "P5", "I2", "W5"]
    game = typed_game(player("a", cards[1:]), drawn=cards[0])
    for action in range(sg.STRIKE):
        slot, orientation, position = placement = sg.decode_action(action)
        assert encode_action(*placement) == action == slot * 512 + orientation * 64 + position
        shape = orient(DRAWINGS[cards[slot]], orientation)
        cells = sorted((placement.row + row, placement.column + column) for row, column in shape)
        names = " ".join(f"{chr(ord('a') + column)}{row + 1}" for row, column in cells)
        on_board = max(map(max, cells)) < 8
        words = game.describe(action)
        assert cards[slot] in words
        assert words.endswith(f"on {names}" if on_board else f"with its corner at {sg.cell_name(position)}")
    assert sg.decode_action(sg.STRIKE) is None
    assert game.describe(sg.STRIKE) == "take a strike and discard L4"
    assert len({game.describe(action) for action in range(sg.ACTIONS)}) == sg.ACTIONS == 2049


def test_the_worked_example():
    game = typed_game(player("a", [None, "L3"]))
    assert encode_action(2, 1, 3 * 8 + 4) == 1116
    assert game.cells(1116) == [28, 29, 36]
    assert game.describe(1116) == "place L3 from slot 2, turned right, on e4 f4 e5"


def test_cells_are_named_by_column_and_row():
    assert [sg.cell_name(cell) for cell in (0, 7, 26, 63)] == ["a1", "h1", "c4", "h8"]
    assert sg.cell_number(" C4 ") == 26
    with pytest.raises(ValueError, match="from a1 to h8, not 'i9'"):
        sg.cell_number("i9")


@pytest.mark.parametrize(
    ("action", "hand_rule", "kind", "text"),
    [
        (encode_action(0, 0, 25), "reserve", "covers_sea", "covers sea at c4"),
        (encode_action(0, 0, 1), "reserve", "overlaps", "overlaps an earlier shape at b1"),
        (encode_action(0, 0, 16), "reserve", "not_touching", "touches no earlier shape"),
        (encode_action(0, 0, 7), "reserve", "off_board", "reaches off the board"),
        (encode_action(0, 2, 8), "reserve", "repeats_orientation", "the same placement is action 8"),
        (encode_action(2, 0, 8), "reserve", "empty_slot", "slot 2 is empty"),
        (encode_action(1, 0, 8), "drawn", "drawn_only", "only the drawn card may be placed"),
        (sg.STRIKE, "reserve", "card_fits", "a strike is not allowed, since I2 fits"),
    ],
)
def test_an_illegal_move_is_explained_and_changes_nothing(action, hand_rule, kind, text):
    game = typed_game(player("..../..../...a/..~.", ["I2"]), hand_rule=hand_rule)
    game.play(covering(game, "a1 b1"))
    before = game.to_dict()
    assert game.objection(action).kind == kind
    with pytest.raises(ValueError, match=f"action {action} .* is illegal: .*{text}"):
        game.play(action)
    assert game.to_dict() == before


def test_under_choose_a_refused_strike_names_the_hand_card_that_fits():
    game = typed_game(player("aaa", ["O4", "I3"]), drawn="X5", hand_rule="choose")
    assert "I3 fits" in game.objection(sg.STRIKE).text


def test_no_move_follows_the_end():
    with pytest.raises(ValueError, match="the game is over"):
        after(99).play(sg.STRIKE)


def test_exactly_the_masked_actions_have_an_objection():
    for game in positions_of(sg.Game(1, small_rules(), seed=1)):
        for action, legal in list(enumerate(game.action_mask()))[::3]:
            assert (game.objection(action) is None) == legal


@pytest.mark.parametrize(
    "action", [-1, 2049, 2**70, 1.0, "3", None, True, np.True_, np.float32(2), [0], np.zeros(2, int)]
)
def test_what_is_no_action_is_refused(action):
    with pytest.raises(ValueError, match="an action must be an integer from 0 to 2048"):
        sg.Game(seed=0).play(action)


@pytest.mark.parametrize("kind", [np.int16, np.uint16, np.int64, np.uint64, np.array])
def test_any_numpy_integer_is_an_action(kind):
    game = sg.Game(seed=0)
    game.play(kind(game.legal_actions()[-1]))
    assert game.to_move == 1
