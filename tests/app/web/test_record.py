"""A finished game counts once, and stays counted."""

import shutil
from pathlib import Path

import pytest

import silvergold_env as sg
from silvergold_agents.registry import model_of
from tabletop import player, position
from tavern import deal, kept, load, ok, play_out, saved, send, server, with_people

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
    assert record(client) == {"greedy-v0": {"won": 1, "tied": 1, "lost": 1}}


def test_nothing_that_happens_to_a_finished_game_changes_its_count(client, tmp_path):
    view = load(client, WON)
    unfinished = saved(client, view).to_dict()
    view = play_out(client, view)
    load(client, saved(client, view).to_dict())
    play_out(client, load(client, unfinished))
    play_out(client, ok(client.post(f"/api/games/{view['id']}/review/0/again")))
    play_out(client, ok(send(client, view, "undo")))
    shutil.rmtree(tmp_path / "results")
    assert record(client) == record(server(tmp_path)) == {"greedy-v0": {"won": 1}}, "a recount takes the first ending"
    for game in kept(client):
        ok(client.delete(f"/api/games/{game['id']}"))
    assert record(server(tmp_path)) == {"greedy-v0": {"won": 1}}


def test_a_game_that_ended_elsewhere_is_never_counted(client, tmp_path):
    elsewhere = server(tmp_path / "elsewhere")
    view = play_out(elsewhere, load(elsewhere, WON))
    load(client, saved(elsewhere, view).to_dict())
    view = load(client, sg.Replay.load(tmp_path / "elsewhere" / f"{view['id']}.json").to_dict())
    assert record(client) == record(server(tmp_path)) == {}
    ok(client.delete(f"/api/games/{view['id']}"))
    assert record(client) == {}


@pytest.mark.parametrize("since", ["nothing", "hint", "move"])
def test_an_earlier_save_is_as_assisted_as_what_followed_it_even_if_that_was_deleted(client, since):
    view = load(client, WON)
    early = saved(client, view).to_dict()
    if since != "nothing":
        ok(send(client, view, since, action=view["turn"]["placements"][0]["action"]))
    ok(client.delete(f"/api/games/{view['id']}"))
    play_out(client, load(client, early))
    assert record(client) == {"greedy-v0": {"won" if since == "nothing" else "assisted": 1}}


def test_each_number_and_each_version_of_an_opponent_has_its_own_row(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    client = server(tmp_path / "games", runs=Path("runs"))
    for players, agent in ((2, "casual"), (4, "casual"), (2, "ppo-v0"), (2, "ppo-v1")):
        play_out(client, load(client, with_people(position(TWO, *[THREE] * (players - 1)), 0, agent=agent)))
    assert list(record(client)) == ["casual-v0", "casual-v0 casual-v0 casual-v0", "ppo-v0", "ppo-v1"]
    Path("runs/mine").mkdir(parents=True)
    for deck, model in enumerate(["ppo-v0", "ppo-v1"], 1):
        model_of(model).save("runs/mine/model.safetensors")
        play_out(client, load(client, with_people(position(TWO, THREE, deck=["I2"] * deck), 0, agent="runs/mine")))
    assert [row["opponents"][0]["name"] for row in ok(client.get("/api/record"))].count("runs/mine") == 2


def test_two_games_of_one_seed_count_twice(tmp_path):
    client = server(tmp_path, rules={"deck": {"I2": 10}})
    for _ in range(2):
        play_out(client, deal(client))
    assert sum(record(client)["greedy-v0"].values()) == 2


def test_a_game_with_a_hint_is_not_ones_own(client):
    view = load(client, WON)
    ok(send(client, view, "hint"))
    play_out(client, view)
    assert record(client) == {"greedy-v0": {"assisted": 1}}


def test_mixed_levels_have_a_row_of_their_own_and_a_stand_in_counts_as_medium(client):
    start = sg.Game.from_dict(position(TWO, THREE, THREE))
    play_out(client, load(client, sg.Replay(start, [], ["Ann", "greedy", "gone"], {"people": [0]}).to_dict()))
    assert record(client) == {"casual-v0 greedy-v0": {"won": 1}}


@pytest.mark.parametrize(("players", "people"), [(1, [0]), (2, []), (2, [0, 1])])
def test_a_game_without_one_person_against_agents_is_not_counted(client, players, people):
    play_out(client, load(client, with_people(position(*[TWO] * players), *people)))
    assert record(client) == {}


def test_a_game_that_release_0_1_finished_is_counted_even_if_it_is_first_deleted(tmp_path):
    shutil.copytree(FORMATS / "kept-games-1", tmp_path / "games")
    client = server(tmp_path / "games")
    ok(client.delete("/api/games/bffe7f59b17b8a2b"))
    assert record(client) == {"greedy-v0": {"tied": 1}}


@pytest.mark.parametrize("sample", ["kept-games-2", "kept-games-3"])
def test_a_kept_record_opens_with_each_first_ending_and_a_damaged_result_hides_no_other(tmp_path, sample):
    shutil.copytree(FORMATS / sample, tmp_path / "games")
    shutil.copy(FORMATS / "result-1.json", tmp_path / "games" / "results")
    (tmp_path / "games" / "results" / "cut.json").write_text("{")
    assert record(server(tmp_path / "games")) == {"casual-v0 ppo-v1": {"tied": 1}, "greedy-v0": {"won": 1}}
