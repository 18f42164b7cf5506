"""Presets, and users' own rules as they type and save them."""

import dataclasses
import json
import pickle
from pathlib import Path

import pytest
import yaml

import silvergold_env as sg
from tabletop import PLAYERS, after, island

ROOT = Path(__file__).parents[3]
SAMPLE = ROOT / "tests/formats/rules-0.yaml"
SAMPLE_RULES = sg.Rules(
    hand_rule="choose",
    first_player="random",
    shapes={"Y5": "####/.#.."},
    deck={"I2": 10, "O4": 10, "Y5": 4},
    goals={"star": 3, "gold": 5},
    land=30,
)


@pytest.fixture
def load(tmp_path):
    def from_file(content):
        (tmp_path / "mine.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return sg.Rules.load(tmp_path / "mine.yaml")

    return from_file


def test_a_key_left_out_takes_the_default_of_the_goal_rule(load):
    assert sg.Rules(goal_rule="collect").preset == "collect"
    assert load("hand_rule: drawn").preset == "rulebook"
    assert load("# nothing yet\n").preset == load("land:\n").preset == "standard"
    assert SAMPLE_RULES.preset is None


def test_rules_are_frozen_values():
    rules = sg.Rules.load(SAMPLE)
    assert {rules, SAMPLE_RULES, pickle.loads(pickle.dumps(rules)), sg.Rules.from_dict(rules.to_dict())} == {rules}
    assert eval(repr(rules), {"Rules": sg.Rules}) == rules
    assert dataclasses.replace(sg.Rules(), hand_rule="choose").preset == "choose"
    with pytest.raises(dataclasses.FrozenInstanceError):
        rules.land = 3
    with pytest.raises(TypeError):
        rules.deck["I2"] = 1


def test_the_order_of_goals_counts_and_the_order_of_the_deck_does_not():
    backwards = sg.Rules(goals=dict(reversed(list(sg.Rules().goals.items()))))
    assert eval(repr(backwards), {"Rules": sg.Rules}) == backwards != sg.Rules()
    assert sg.Rules(deck={"I2": 5, "O4": 5}) == sg.Rules(deck={"O4": 5, "I2": 5, "X5": 0})


@pytest.mark.parametrize("path", sorted((ROOT / "configs/rules").glob("*.yaml")), ids=lambda path: path.name)
def test_the_example_rules_play_at_every_table_that_they_are_meant_for(path):
    tables = (1, 2) if path.name == "tiny.yaml" else PLAYERS
    assert all(after(120, players, str(path)).is_over for players in tables)


SAVED_AS = {
    "Windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-le"),
    "tabs": lambda text: text.replace("  ", "\t"),
    "pasted from a page": lambda text: text.replace(" ", "\u00a0"),
    "other letter case": lambda text: text.replace("hand_rule: choose", "Hand_Rule: CHOOSE").replace("I2", "i2"),
    "full-width letters": lambda text: text.replace("I2", "\uff29\uff12"),
    "Persian digits": lambda text: text.replace("30", "\u06f3\u06f0"),
    "other numerals": lambda text: text.replace("30", "3e1").replace("10", "010").replace(": 3\n", ': "3.0"\n'),
    "a padded drawing": lambda text: text.replace("####/.#..", "...../.####/..#"),
    "a drawing as a block": lambda text: text.replace('"####/.#.."', "|\n    ####\n    .#.."),
    "a drawing as a list": lambda text: text.replace('"####/.#.."', '["####", ".#.."]'),
    "UTF-32": lambda text: text.encode("utf-32"),
    "pasted from a Persian document": lambda text: (
        "\u200f" + text.replace("\n", "\u202c\n\u202b").replace("3", "\u200e3")
    ),
    "JSON": lambda text: json.dumps(yaml.safe_load(text)),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(load, save):
    assert load(save(SAMPLE.read_text())) == SAMPLE_RULES


def test_names_that_yaml_would_take_for_other_things_stay_names(load):
    assert list(load("goals: {no: 1, 007: 2, 2024-01-01: 3}").goals) == ["no", "007", "2024-01-01"]


def aliases(levels):
    return "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(levels))


REFUSED = [
    ("hand_rul: choose", "unknown key 'hand_rul'; did you mean 'hand_rule'"),
    ("hand_rule: keep", "reserve, choose, drawn"),
    ("land: 60\nland: 61", "'land' is given twice"),
    ("first_player: 4", "a seat from 0 to 3 or 'random'"),
    ("version: 1", "newer release"),
    ("land: 51", "more symbols than land: the goals need 52"),
    ("land: 65", "land must be a whole number from 1 to 64"),
    ("land: 54.5", "land must be a whole number"),
    ("deck: {I2: 4}", "5 cards a player"),
    ("deck: {I2: 100, I3: 21}", "121 cards, and the limit is 120"),
    ("deck: {Y5: 10}", "unknown card 'Y5'"),
    ("deck: [I2, I3]", "must be a mapping"),
    ('shapes: {gap: "#.#"}', "gap: it is in 2 pieces"),
    ('shapes: {slant: "#./.#"}', "2 pieces"),
    ('shapes: {long: "#########"}', "does not fit the 8x8 board"),
    ("shapes:\n  Y5: ####/.#..", "put the drawing in quotes"),
    ('shapes: {i2: "#"}', "another shape has that name"),
    ('shapes: {a: "#", b: "#", c: "#", d: "#"}', "the limit is 16"),
    ("goals: {}", "1 to 8 entries"),
    ("goals: {a: 1, b: 1, c: 1, d: 1, e: 1, f: 1, g: 1, h: 1, i: 1}", "1 to 8 entries"),
    ("goals: {star: 0}", "star must be a whole number from 1"),
    ("goals: {gold: 1, Gold: 2}", "given twice"),
    ('goals: {"\\e[2J": 1}', "printable characters"),
    ("goals: [1, 2]", "under cover, goals must be a mapping"),
    ("goal_rule: collect\ngoals: {star: 3}", "under collect, goals must be a list"),
    ("goal_rule: collect\ngoals: [128]", "from 1 to 127"),
    ("goal_rule: collect\ndeck: {I2: 20}", "5 goals need as many different cards"),
    (f"goals: {{star: 3}}\nislands: [{island('aa.')}]", "shows 2 of 'a', but goal 'star' has the number 3"),
    (f"goals: {{star: 1}}\nislands: [{island('ab')}]", "'b', which no goal has"),
    (f"goals: {{star: 1}}\nislands: [{island('a?')}]", "island row 1 must be"),
    (f"land: 9\nislands: [{island('a')}]", "land or islands, not both"),
    ("- choose", "must be a mapping"),
    ("land: 54\n deck: {", "not valid YAML at line 2"),
    ('land: "\\U99999999"', "not valid YAML"),
    ("land: !!python/object/apply:os.getpid []", "land must be a whole number"),
    ("land: 54 # caf\xe9".encode("latin-1"), "line 1 is not UTF-8"),
    (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "it is not a text file"),
    ("[" * 2000, "nested more than 32 deep"),
    (aliases(9), "more than 100,000 values"),
    ("#" * 34_000_000, "larger than the limit of 32 MB"),
    ("land: 1.000", "point in '1.000' could mark thousands or decimals"),
    ("land: 5,4", "comma in '5,4' could mark"),
    ("goal_rule: collect\ngoals: [1,002]", "1,002 at line 2 could be one number or two"),
    ('land: "\\U00110000"', "not valid YAML at line 1: an escape names no character"),
]


@pytest.mark.parametrize(("content", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_rules_that_cannot_be_played_are_refused_with_the_file_and_the_reason(load, content, message):
    with pytest.raises(ValueError, match=f"mine.yaml: .*{message}"):
        load(content)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("colect", "no preset or file is named 'colect'; did you mean 'collect'"),
        ("missing.yaml", "missing.yaml: cannot read it"),
        ("~no-such-user", "no preset or file"),
        ("~no-such-user.yaml", "cannot read it"),
        pytest.param("x" * 5000, "no preset or file", id="long"),
        (None, "rules must be a Rules"),
    ],
)
def test_a_name_that_leads_nowhere_is_explained(rules, message):
    with pytest.raises(ValueError, match=message):
        sg.Rules.load(rules)


def test_the_table_must_suit_the_rules():
    with pytest.raises(ValueError, match="14 cards is too small for 3 players"):
        sg.Game(3, sg.Rules(deck={"I2": 14}))
    with pytest.raises(ValueError, match="first_player is seat 2, but the seats are 0 to 1"):
        sg.Game(2, sg.Rules(first_player=2))


@pytest.mark.parametrize(("text", "cause"), [("\n", "it is empty"), ("land: 54\nhand_rule:", "hand_rule has no value")])
def test_a_file_that_is_cut_short_is_not_taken_for_the_defaults(text, cause, tmp_path):
    (tmp_path / "rules.yaml").write_text(text)
    with pytest.raises(ValueError, match=f"rules.yaml: {cause}"):
        sg.Rules.load(tmp_path / "rules.yaml")
