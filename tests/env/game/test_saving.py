"""Games and replays as JSON."""

import copy
import errno
import json
import os
import pickle
from pathlib import Path

import numpy as np
import pytest

import silvergold_env as sg
from tabletop import PLAYERS, after, covering, player, position, positions_of, small_rules, typed_game

FORMATS = Path(__file__).parents[2] / "formats"


def ending_of(game):
    *_, last = positions_of(game)
    return last.to_dict()


@pytest.mark.parametrize("players", PLAYERS)
@pytest.mark.parametrize("rules", [*sg.PRESETS, small_rules(), small_rules("collect")])
def test_a_game_saved_at_any_move_goes_on_identically(players, rules):
    for game in positions_of(sg.Game(players, rules, seed=4)):
        loaded = sg.Game.from_dict(json.loads(json.dumps(game.to_dict())))
        assert loaded.to_dict() == game.to_dict()
        assert np.array_equal(loaded.state(), game.state())
        assert loaded.scores() == game.scores()
        assert ending_of(loaded) == ending_of(game.clone())


@pytest.mark.parametrize(
    "duplicate", [sg.Game.clone, copy.copy, copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))]
)
def test_a_copy_plays_on_without_the_original(duplicate):
    game = typed_game(player("aaa..", goals={"gold": 3}))
    before = game.to_dict()
    played = ending_of(duplicate(game))
    assert game.to_dict() == before
    assert ending_of(game) == played


def test_shapes_that_lie_side_by_side_stay_apart():
    game = typed_game(player("aa/aa/a"))
    for cells in ("a1 b1", "a2 b2"):
        game.play(covering(game, cells))
    assert game.to_dict()["players"][0]["placed"] == [["a1", "b1"], ["a2", "b2"]]


def test_a_typed_position_loads():
    game = sg.Game.load(FORMATS / "position-1.json")
    assert (game.scores(), game.drawn, game.hand(0)) == ([-5], "L3", ["I2", None, "X5"])
    game.play(covering(game, "a1 b1 a2"))
    assert (game.scores(), game.hand(0), game.drawn) == ([2], ["I2", "O4", "X5"], "I2")


def test_the_sample_game_and_replay_of_format_1_open(tmp_path):
    game, replay = sg.Game.load(FORMATS / "game-1.json"), sg.Replay.load(FORMATS / "replay-1.json")
    assert replay.start.to_dict() == sg.Game(2, FORMATS / "rules-0.yaml", seed=replay.details["seed"]).to_dict()
    assert list(replay.positions())[4].to_dict() == game.to_dict()
    assert (replay.players, replay.final().is_over) == (("random", "random"), True)
    for name, loaded in (("game-1.json", game), ("replay-1.json", replay)):
        loaded.save(tmp_path / name)
        assert json.loads((tmp_path / name).read_text()) == json.loads((FORMATS / name).read_text())


def test_strikes_stop_counting_where_the_planes_end():
    game = typed_game(player("a", strikes=127))
    game.play(sg.STRIKE)
    assert sg.Game.from_dict(game.to_dict()).observe(0) in sg.observation_space(1)


def seat_with(**changes):
    return {"players": [player("aa.") | changes]}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 2, "new_key": 1}, "format 2 is from a newer release"),
        ({"to_mvoe": 0}, "did you mean 'to_move'"),
        ({"to_move": 1}, "to_move must be a whole number from 0 to 0"),
        ({"rules": "mine.yaml"}, "rules: unknown preset"),
        ({"drawn": "Z9"}, "drawn: unknown card 'Z9'"),
        ({"drawn": None}, "the game is not over"),
        ({"deck": "I2"}, "deck must be a list"),
        ({"deck": ["I2"] * 120}, "121 cards"),
        ({"players": []}, "players must have 1 to 4 entries"),
        ({"finisher": 0}, "has not completed every goal"),
        (seat_with(placed=[["a1", "b1"]]), "finisher is missing"),
        (seat_with(placed=[["a1", "b1"]]) | {"finisher": 0}, "never moves again"),
        (seat_with(placed=[["c1", "d1"]]), r"players\[0\]: placed: d1 is sea"),
        (seat_with(placed=[["c1"], ["c1"]]), "covered twice"),
        (seat_with(hand=["I2"] * 4), "hand must have 0 to 3 entries"),
        (seat_with(strikes=128), "strikes must be a whole number from 0 to 127"),
        (seat_with(island=["aa~~~~~~"]), "island must have 8 entries"),
        (seat_with(goals=[{"name": "star", "number": 3}]), "shows 2 of 'a'"),
        (seat_with(goals=[{"name": "star"}]), "'number' is missing"),
        (seat_with(goals=[{"name": "star", "number": 2, "progress": 1}]), "cover 0 of its cells"),
        (seat_with(goals=[{"name": "star", "number": 2}] * 2), "the same name"),
        ({"rules": "collect"}, "unknown card 'star'"),
    ],
)
def test_a_position_that_cannot_be_is_refused_with_the_reason(changes, message):
    with pytest.raises(ValueError, match=message):
        sg.Game.from_dict(position(player("aa.")) | changes)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:200], "it is cut off"),
        (lambda text: "", "it is empty"),
        (lambda text: text.replace('"to_move": 0,', '"to_move": 0'), "not valid JSON at line 2"),
        (lambda text: text.replace('"to_move": 0,', '"to_move": 0,' * 2), "'to_move' is given twice"),
        (lambda text: f"[{text}]", "must be a mapping"),
        (lambda text: "[" * 100_000, "nested more than 32 deep"),
    ],
)
def test_a_damaged_file_is_refused_with_its_name(tmp_path, spoil, message):
    (tmp_path / "game.json").write_text(spoil((FORMATS / "position-1.json").read_text()))
    with pytest.raises(ValueError, match=f"game.json: .*{message}"):
        sg.Game.load(tmp_path / "game.json")


def test_a_replay_and_a_game_are_not_taken_for_each_other():
    with pytest.raises(ValueError, match="it is a replay, not a game"):
        sg.Game.load(FORMATS / "replay-1.json")
    with pytest.raises(ValueError, match="it is a game, not a replay"):
        sg.Replay.load(FORMATS / "game-1.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_names_in_any_script_survive_saving_and_other_encodings(tmp_path, encoding):
    game, path = typed_game(player("aa", goals={"طلا": 2})), tmp_path / "game.json"
    game.save(path)
    path.write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    assert sg.Game.load(path).to_dict() == game.to_dict()


def test_a_save_that_fails_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    after(1).save(tmp_path / "game.json")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"No space left.*game\.json"):
        after(2).save(tmp_path / "game.json")
    assert [sg.Game.load(path).to_dict() for path in tmp_path.iterdir()] == [after(1).to_dict()]


def test_a_replay_keeps_its_own_copy_of_the_start():
    game = sg.Game(seed=1)
    action = game.legal_actions()[0]
    replay = sg.Replay(game, np.array([action]), ["me", "you"])
    game.play(action)
    assert [found.to_dict() for found in replay.positions()] == [sg.Game(seed=1).to_dict(), game.to_dict()]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 2}, "newer release"),
        ({"actions": [63]}, "move 1: action 63 .* reaches off the board"),
        ({"actions": [2049]}, "an action must be a whole number from 0 to 2048"),
        ({"players": ["alone"]}, "players must have 2 entries"),
        ({"players": ["a", "\x1b[2J"]}, "printable characters"),
        ({"start": {}}, "start: key 'format' is missing"),
        ({"details": {"when": object()}}, "details must be JSON data"),
    ],
)
def test_a_replay_that_cannot_be_is_refused_with_the_reason(changes, message):
    with pytest.raises(ValueError, match=message):
        sg.Replay.from_dict(json.loads((FORMATS / "replay-1.json").read_text()) | changes)
