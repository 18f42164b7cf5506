"""A finished game counts once, and stays counted."""

import shutil
from pathlib import Path

import pytest

import silvergold_env as sg
from silvergold_app.web import store
from tabletop import player, position
from tavern import deal, load, ok, play_out, saved, send, server, with_people

FORMATS = Path(__file__).parents[2] / "formats"
TWO, THREE = player("aa"), player("aaa")  # with cards of two cells, the first scores 2 and the second 0
WON = with_people(position(TWO, THREE), 0)


@pytest.fixture
def client(tmp_path):
    return server(tmp_path)


def record(client):
    return {
        " ".join(agent["name"] for agent in row.pop("opponents")): {ending: n for ending, n in row.items() if n}
        for row in ok(client.get("/api/record"))
    }


def test_wins_ties_and_losses_are_told_apart(client):
    for own, other in ((TWO, THREE), (TWO, TWO), (THREE, TWO)):
        play_out(client, load(client, with_people(position(own, other), 0)))
    assert record(client) == {"greedy": {"won": 1, "tied": 1, "lost": 1}}


def test_nothing_that_happens_to_a_finished_game_changes_its_count(client, tmp_path, monkeypatch):
    view = load(client, WON)
    unfinished = saved(client, view).to_dict()
    view = play_out(client, view)
    load(client, saved(client, view).to_dict())
    play_out(client, load(client, unfinished))
    play_out(client, ok(client.post(f"/api/games/{view['id']}/review/0/again")))
    play_out(client, ok(send(client, view, "undo")))
    monkeypatch.setattr(store, "MOST_GAMES", 1)
    deal(client)
    for game in ok(client.get("/api/games")):
        ok(client.delete(f"/api/games/{game['id']}"))
    assert record(server(tmp_path)) == {"greedy": {"won": 1}}


def test_two_games_of_one_seed_count_twice(tmp_path):
    client = server(tmp_path, rules={"deck": {"I2": 10}})
    for _ in range(2):
        play_out(client, deal(client))
    assert sum(record(client)["greedy"].values()) == 2


def test_a_game_with_a_hint_is_not_ones_own(client):
    view = load(client, WON)
    ok(send(client, view, "hint"))
    play_out(client, view)
    assert record(client) == {"greedy": {"assisted": 1}}


def test_mixed_levels_have_a_row_of_their_own_and_a_stand_in_counts_as_medium(client):
    start = sg.Game.from_dict(position(TWO, THREE, THREE))
    play_out(client, load(client, sg.Replay(start, [], ["Ann", "greedy", "gone"], {"people": [0]}).to_dict()))
    assert record(client) == {"casual greedy": {"won": 1}}


@pytest.mark.parametrize(("players", "people"), [(1, [0]), (2, []), (2, [0, 1])])
def test_a_game_without_one_person_against_agents_is_not_counted(client, players, people):
    play_out(client, load(client, with_people(position(*[TWO] * players), *people)))
    assert record(client) == {}


def test_a_game_that_release_0_1_finished_is_counted_even_if_it_is_first_deleted(tmp_path):
    shutil.copytree(FORMATS / "kept-games-1", tmp_path / "games")
    client = server(tmp_path / "games")
    ok(client.delete("/api/games/bffe7f59b17b8a2b"))
    assert record(client) == {"greedy": {"tied": 1}}


def test_the_sample_result_is_read_and_a_damaged_one_hides_no_other(client, tmp_path):
    (tmp_path / "results").mkdir()
    shutil.copy(FORMATS / "result-1.json", tmp_path / "results")
    (tmp_path / "results" / "cut.json").write_text("{")
    assert record(client) == {"casual ppo": {"tied": 1}}
