"""Deals are fair, lawful and fixed by their seed. The seeds here are fixed, so the statistics never flicker."""

import json
import os
import pickle
import random
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import silvergold_env as sg
from reference import cells_marked, neighbours
from silvergold_env.game.seeds import derive_seed, read_seed
from tabletop import island

UNLIKELY = 1e-4
BOARD = {(row, column) for row in range(8) for column in range(8)}
STANDARD_DECK = dict(I2=3, I3=4, L3=5, I4=4, O4=6, T4=5, S4=5, L4=5, X5=3, U5=3, P5=3, V5=2, W5=2)  # noqa: C408


def deals(count, players=2, rules="standard"):
    rules = sg.Rules.load(rules)
    return [sg.Game(players, rules, seed).to_dict() for seed in range(count)]


@pytest.fixture(scope="module")
def standard_deals():
    return deals(2000)


def land_of(player):
    return cells_marked(player["island"], ".abcdefgh")


def cards_of(deal):
    return [card for player in deal["players"] for card in player["hand"]] + [deal["drawn"], *deal["deck"]]


def in_one_piece(cells):
    reached = {min(cells)}
    while more := neighbours(reached) & cells - reached:
        reached |= more
    return reached == cells


def assert_even(counts, kinds):
    assert len(counts) == kinds
    assert stats.chisquare(list(counts.values())).pvalue > UNLIKELY


def test_a_standard_deal_has_the_components_of_the_rules(standard_deals):
    marks = {"~": 10, ".": 2} | dict(zip("abcdefgh", range(3, 11), strict=True))
    for deal in standard_deals[:300]:
        assert Counter(cards_of(deal)) == STANDARD_DECK
        assert (deal["to_move"], len(deal["deck"])) == (0, 50 - 6 - 1)
        assert deal["players"][0]["island"] != deal["players"][1]["island"]
        for player in deal["players"]:
            assert Counter("".join(player["island"])) == marks


@pytest.mark.parametrize("land", [1, 2, 20, 54, 64])
def test_land_is_in_one_piece_and_has_no_lake(land):
    beyond = neighbours(BOARD) - BOARD | {(-1, -1), (-1, 8), (8, -1), (8, 8)}
    for deal in deals(100, 1, sg.Rules(land=land, goals={"star": 1})):
        cells = land_of(deal["players"][0])
        assert len(cells) == land
        assert in_one_piece(cells)
        assert in_one_piece(BOARD - cells | beyond)


def erode(chooser):
    land = set(BOARD)
    while len(land) > 54:
        cell = chooser.choice(sorted(land & neighbours((BOARD | neighbours(BOARD)) - land)))
        if in_one_piece(land - {cell}):
            land.remove(cell)
    return land


def test_islands_erode_as_the_rule_says(standard_deals):
    def sea_by_ring(islands):
        return np.bincount([min(*cell, 7 - max(cell), 2) for land in islands for cell in BOARD - land])

    chooser = random.Random(0)
    by_rule = sea_by_ring(erode(chooser) for _ in range(500))
    dealt = sea_by_ring(land_of(deal["players"][0]) for deal in standard_deals)
    assert stats.chi2_contingency([by_rule, dealt]).pvalue > UNLIKELY


def test_the_first_cell_to_sink_is_any_of_the_edge():
    sunk = (BOARD - land_of(deal["players"][0]) for deal in deals(1500, 1, sg.Rules(land=63)))
    assert_even(Counter(cell for (cell,) in sunk), 28)


@pytest.mark.parametrize("mark", "ah.")
def test_symbols_fall_on_any_land_cell_alike(standard_deals, mark):
    lands = ("".join(player["island"]).replace("~", "") for deal in standard_deals for player in deal["players"])
    assert_even(Counter(place for land in lands for place, found in enumerate(land) if found == mark), 54)


def test_any_card_is_as_likely_at_any_depth(standard_deals):
    counts = Counter(pair for deal in standard_deals for pair in enumerate(cards_of(deal)))
    table = [[counts[depth, card] for card in STANDARD_DECK] for depth in range(50)]
    assert stats.chi2_contingency(table).pvalue > UNLIKELY


def test_neighbouring_seeds_are_unrelated(standard_deals):
    drawn = [deal["drawn"] for deal in standard_deals]
    assert stats.chi2_contingency(stats.contingency.crosstab(drawn[:-1], drawn[1:]).count).pvalue > UNLIKELY


def test_collect_gives_five_goals_on_different_cards_at_random():
    dealt = deals(500, 2, "collect")
    players = [player for deal in dealt for player in deal["players"]]
    for player in players:
        assert [goal["number"] for goal in player["goals"]] == [1, 2, 2, 3, 3]
        assert len({goal["name"] for goal in player["goals"]}) == 5
        assert Counter("".join(player["island"])) == {"~": 10, ".": 54}
    assert_even(Counter((place, goal["name"]) for one in players for place, goal in enumerate(one["goals"])), 5 * 8)
    assert Counter(cards_of(dealt[0])) == {"I2": 7, "I3": 7, "L3": 7, "O4": 6, "T4": 6, "S4": 6, "L4": 6, "X5": 5}


def test_the_first_player_is_the_named_seat_or_any():
    assert sg.Game(3, sg.Rules(first_player=2)).to_move == 2
    assert_even(Counter(deal["to_move"] for deal in deals(300, 3, sg.Rules(first_player="random"))), 3)


def test_each_seat_gets_any_of_the_drawn_islands():
    rules = sg.Rules(goals={"star": 1}, islands=[island(drawing) for drawing in ("a..", ".a.", "..a")])
    assert_even(Counter(tuple(player["island"][0] for player in deal["players"]) for deal in deals(450, 2, rules)), 9)


def test_a_seed_gives_the_same_game_in_another_process():
    code = "import json, silvergold_env as sg; print(json.dumps(sg.Game(3, 'collect', 11).to_dict()))"
    environment = os.environ | {"PYTHONHASHSEED": "123"}
    output = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, check=True).stdout
    assert json.loads(output) == sg.Game(3, "collect", 11).to_dict()


def test_no_global_generator_is_touched():
    def generators():
        return pickle.dumps((random.getstate(), np.random.get_state()))  # noqa: NPY002

    before = generators()
    sg.env().reset()
    sg.env().reset(seed=1)
    sg.GameBatch(4, seed=None).reset()
    sg.Game.from_observation(sg.Game().observe(0), seed=None)
    assert generators() == before


def test_more_evaluation_seeds_than_memory_holds_are_refused():
    with pytest.raises(ValueError, match="count must be a whole number from 0 to 10000000"):
        sg.evaluation_seeds(10**12)


def test_evaluation_seeds_are_apart_from_all_others_and_from_each_other():
    assert {seed >> 62 for seed in sg.evaluation_seeds(200, purpose="tuning")} == {0b10}
    assert {seed >> 62 for seed in sg.evaluation_seeds(200)} == {0b11}
    assert sg.evaluation_seeds(5)[:3] == sg.evaluation_seeds(3) != sg.evaluation_seeds(3, seed=1)
    assert all(max(read_seed(None), derive_seed(2**64 - 1, label)) < 2**63 for label in range(200))


@pytest.mark.parametrize("seed", [-1, 2**64, 0.5, "seven", True])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(ValueError, match="seed must be a whole number from 0 to 18446744073709551615"):
        sg.Game(seed=seed)
