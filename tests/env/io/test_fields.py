"""Values as people type and paste them."""

import pytest

import silvergold_env as sg
from silvergold_env.io import fields


@pytest.mark.parametrize(
    ("typed", "number"),
    [("1_000", 1000), ("2e3", 2000), ("3.0", 3), ("1.0000", 1), ("\u06f1\u066c\u06f5\u06f0\u06f0", 1500), (1e6, 10**6)],
)
def test_a_number_with_one_meaning_is_read(typed, number):
    assert fields.whole_number(typed, "steps") == fields.real_number(typed, "steps") == number


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("100.000", "point .* could mark thousands or decimals"),
        ("\u06f2.\u06f0\u06f0\u06f0", "point .* could mark thousands or decimals"),
        ("1,500", "comma .* could mark thousands, decimals or a list"),
        ("1.000,5", "comma"),
        ("\u06f1\u066c\u06f5", "comma"),
        (12345678901234567890.0, "lost its last digits"),
    ],
)
def test_a_number_that_could_mean_two_things_is_refused_with_the_cause(typed, cause):
    with pytest.raises(ValueError, match=f"seed must be .*{cause}"):
        sg.Game(seed=typed)


def test_a_fraction_may_have_three_decimals_and_no_comma():
    assert fields.real_number("1.250", "rate") == 1.25
    with pytest.raises(ValueError, match="comma"):
        fields.real_number("0,5", "rate")


@pytest.mark.parametrize("mark", "\u200e\u200f\u061c\u202b\u202c\u2067\u2069\u200b\ufeff")
def test_invisible_marks_change_nothing(mark):
    def rules(mark):
        return sg.Rules(
            hand_rule=f"{mark}choose{mark}",
            shapes={f"Y{mark}": f"{mark}####/.#.."},
            deck={f"{mark}Y": f"{mark}1{mark}0"},
            goals={f"{mark}gold": 1},
            islands=[[f"{mark}a......."] + ["........"] * 7, f"{mark}.a......" + "/........" * 7],
        )

    assert rules(mark) == rules("")
    assert sg.Rules.load(f"{mark}collect").preset == "collect"
    assert (sg.cell_number(f"c4{mark}"), fields.truth(f"{mark}yes", "it")) == (26, True)


def test_the_joiner_of_persian_spelling_stays_in_a_name():
    assert fields.label("\u200f\u06af\u0646\u062c\u200c\u0647\u0627", "it") == "\u06af\u0646\u062c\u200c\u0647\u0627"
