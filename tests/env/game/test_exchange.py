"""`Game.exchange`: telling a game which cards were drawn."""

import pytest

from tabletop import player, typed_game


def table(first_hand, second_hand, **options):
    return typed_game(player("aa.", hand=first_hand), player("aa.", hand=second_hand), **options)


def test_named_cards_leave_the_deck_or_trade_places_and_the_others_go_on_top():
    game = table(["L3"], ["O4", "S4"], drawn="I2", deck=["I3", "T4", "X5", "T4"])
    game.exchange({(0, 0): "T4", (0, 1): "S4", (1, 2): "L3"})
    assert game == table(["S4"], ["O4", "L3"], drawn="T4", deck=["I2", "I3", "X5", "T4"])


@pytest.mark.parametrize(
    ("cards", "cause"),
    [
        ({(0, 0): "T4", (0, 1): "T4"}, "too few of T4"),
        ({(0, 0): "O4"}, "too few of O4"),
        ({(0, 0): "T9"}, "T9"),
        (["T4"], "cards must be"),
        *(({place: "T4"}, r"not the \(seat, slot\) of a card") for place in ((0, 2), (1, 0), (2, 1), (-1, 1), 0)),
    ],
)
def test_a_refusal_says_why_and_changes_nothing(cards, cause):
    game = table(["L3"], ["O4"], deck=["T4"])
    before = game.clone()
    with pytest.raises(ValueError, match=cause):
        game.exchange(cards)
    assert game == before
