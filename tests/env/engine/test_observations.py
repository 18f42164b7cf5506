"""Observations are complete, tight and the same in every seat."""

import random
from collections import Counter

import numpy as np
import pytest

import silvergold_env as sg
from reference import DRAWINGS, cells_marked
from tabletop import PLAYERS, after, positions_of, small_rules

RULES = {**sg.PRESETS, "small": small_rules()}
every_table = pytest.mark.parametrize("players", PLAYERS)
every_preset = pytest.mark.parametrize("rules", RULES.values(), ids=RULES)


def board(cells):
    return [[(row, column) in cells for column in range(8)] for row in range(8)]


def table(entries, **numbers):
    plane = np.zeros(64)
    for entry in entries:
        given = np.ravel(numbers[entry.name])
        assert len(given) <= entry.size
        plane[entry.start : entry.start + len(given)] = given
    return plane.reshape(8, 8)


def planes_by_hand(data, observer):
    """Every plane of an observation and of a state by its name, from a game's JSON."""
    rules, count = data["rules"], len(data["players"])
    drawings = DRAWINGS | rules["shapes"]
    code = {name: 1 + index for index, name in enumerate(drawings)} | {None: 0}
    seats = data["players"][observer:] + data["players"][:observer]

    def drawing(card):
        return board(cells_marked(drawings.get(card, "").split("/"), "#"))

    planes = {}
    for seat, player in enumerate(seats):
        covered = {divmod(sg.cell_number(cell), 8) for shape in player["placed"] for cell in shape}
        planes[f"seat_{seat}/free"] = board(cells_marked(player["island"], ".abcdefgh") - covered)
        planes[f"seat_{seat}/covered"] = board(covered)
        for goal, letter in enumerate("abcdefgh"):
            planes[f"seat_{seat}/goal_{goal}"] = board(cells_marked(player["island"], letter))
        for place, card in enumerate(player["hand"]):
            planes[f"seat_{seat}/hand_{place}"] = drawing(card)
        planes[f"seat_{seat}/seat_table"] = table(
            sg.SEAT_TABLE,
            number=[goal["number"] for goal in player["goals"]],
            progress=[goal["progress"] for goal in player["goals"]],
            goal_card=[code.get(goal["name"], 0) for goal in player["goals"]],
            hand_size=3 - player["hand"].count(None),
            strikes=player["strikes"],
        )
    slots = [data["drawn"], *seats[0]["hand"]]
    planes |= {f"card_{slot}": drawing(card) for slot, card in enumerate(slots)}
    unseen = Counter(data["deck"] + [card for player in seats[1:] for card in player["hand"]])
    planes["shared_table"] = table(
        sg.SHARED_TABLE,
        unseen=[unseen[card] for card in drawings],
        slot_card=[code[card] for card in slots],
        deck_size=len(data["deck"]),
        to_move=(data["to_move"] - observer) % count,
        finisher=0 if data["finisher"] is None else 1 + (data["finisher"] - observer) % count,
        goal_rule=["cover", "collect"].index(rules["goal_rule"]),
        hand_rule=["reserve", "choose", "drawn"].index(rules["hand_rule"]),
    )
    planes["hands_table"] = np.pad([[code[card] for card in seat["hand"]] for seat in seats], ((0, 8 - count), (0, 5)))
    deck = [code[card] for card in data["deck"]]
    planes["deck_0"], planes["deck_1"] = np.reshape(deck + [0] * (128 - len(deck)), (2, 8, 8))
    return planes


@every_table
@every_preset
def test_planes_hold_what_the_tables_say(players, rules):
    spaces = sg.observation_space(players), sg.state_space(players)
    for game in positions_of(sg.Game(players, rules, seed=players)):
        seat = game.deck_size % players
        seen, whole = planes_by_hand(game.to_dict(), seat), planes_by_hand(game.to_dict(), 0)
        assert np.array_equal(game.observe(seat), [seen[plane.name] for plane in sg.observation_planes(players)])
        assert np.array_equal(game.state(), [whole[plane.name] for plane in sg.state_planes(players)])
        assert game.observe(seat) in spaces[0]
        assert game.state() in spaces[1]


def test_the_largest_deck_fits_the_state():
    game = sg.Game(1, sg.Rules(deck={"I2": 119, "W5": 1}), seed=0)
    expected = planes_by_hand(game.to_dict(), 0)
    assert np.array_equal(game.state(), [expected[plane.name] for plane in sg.state_planes(1)])


def with_hidden_cards_traded(game, observer):
    data = game.to_dict()
    hands = [player["hand"] for seat, player in enumerate(data["players"]) if seat != observer]
    places = [(cards, place) for cards in (data["deck"], *hands) for place, card in enumerate(cards) if card]
    hidden = [cards[place] for cards, place in places]
    random.Random(0).shuffle(hidden)
    for (cards, place), card in zip(places, hidden, strict=True):
        cards[place] = card
    return sg.Game.from_dict(data)


@every_table
@pytest.mark.parametrize("rules", sg.PRESETS)
def test_trading_hidden_cards_changes_no_observation_mask_or_info(players, rules):
    game, env = after(5, players, rules), sg.env(players, rules)
    for seat, agent in enumerate(env.possible_agents):
        shown, states = [], []
        for start in (game, with_hidden_cards_traded(game, seat)):
            env.reset(options={"game": start})
            shown.append([*(array.tobytes() for array in env.observe(agent).values()), env.infos[agent]])
            states.append(env.state().tobytes())
        assert shown[0] == shown[1]
        assert states[0] != states[1]


@pytest.mark.parametrize("players", PLAYERS[1:])
def test_moving_everyone_one_seat_on_moves_their_observations_with_them(players):
    for game in positions_of(sg.Game(players, small_rules(), seed=2)):
        data = game.to_dict()
        data["players"].insert(0, data["players"].pop())
        for key in ("to_move", "finisher"):
            data[key] = None if data[key] is None else (data[key] + 1) % players
        moved = sg.Game.from_dict(data)
        assert moved.legal_actions() == game.legal_actions()
        for seat in range(players):
            assert np.array_equal(moved.observe((seat + 1) % players), game.observe(seat))


@every_table
@every_preset
def test_a_game_rebuilt_from_an_observation_fits_it(players, rules):
    for game in positions_of(sg.Game(players, rules, seed=3)):
        seat = game.deck_size % players
        rebuilt = sg.Game.from_observation(game.observe(seat), rules, seed=5)
        assert np.array_equal(rebuilt.observe(0), game.observe(seat))
        assert rebuilt.scores() == game.scores()[seat:] + game.scores()[:seat]
        assert rebuilt.is_over == game.is_over
        if seat == game.to_move:
            assert rebuilt.legal_actions() == game.legal_actions()
            assert np.array_equal(sg.Game.from_dict(rebuilt.to_dict()).state(), rebuilt.state())


def test_the_seed_deals_the_unseen_cards():
    planes = after(4).observe(0)
    first, again, other = (sg.Game.from_observation(planes, seed=seed).to_dict() for seed in (1, 1, 2))
    assert first == again != other
    assert sg.Game.from_observation(planes.astype(np.float32), seed=1).to_dict() == first


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda planes: planes[1:], "an observation is numbers of shape"),
        (lambda planes: {"observation": planes}, "an observation is numbers of shape"),
        (lambda planes: planes * 0, "no game"),
        (lambda planes: planes / 127, "no game"),
        (lambda planes: planes * np.nan, "no game"),
        (lambda planes: -planes, "no game"),
        (lambda _: after(0, rules="collect").observe(0), "goal_rule 'collect' .* pass its rules"),
        (lambda _: after(0, rules=small_rules()).observe(0), "no game"),
    ],
)
def test_planes_that_no_game_gives_are_refused(spoil, message):
    with pytest.raises(ValueError, match=message):
        sg.Game.from_observation(spoil(after(4).observe(0)))
