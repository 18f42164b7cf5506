"""`silvergold play --terminal` and `silvergold replay`."""

import io
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from rich.console import Console

import silvergold_agents
import silvergold_env as sg
from silvergold_app import cli
from silvergold_app.roster import LEVELS
from silvergold_app.terminal.screen import show
from silvergold_env.io import files
from silvergold_env.render import picture
from silvergold_env.render.scene import read_scene
from tabletop import after, player, position, small_rules
from tavern import COMMAND, ENVIRONMENT

FIELD = position(player("aa..~/b..../b....", hand=["O4", None, "I3"]), player("aa../bb.."), drawn="L3", deck=["I2"] * 9)


class Keyboard(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs the command in a folder of its own, and gives what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, typed=(), status=0, stdin=io.StringIO):
        monkeypatch.setattr(sys, "argv", ["silvergold", *arguments])
        monkeypatch.setattr(sys, "stdin", stdin("".join(f"{line}\n" for line in typed)))
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        printed = capsys.readouterr()
        assert stopped.value.code == status, printed.err
        return printed.err if status else printed.out

    return run


@pytest.fixture
def play(run, tmp_path):
    """Types lines at a position, and gives what was printed and the game as it was then saved."""

    def play(*typed, start=FIELD, opponent="easy"):
        (tmp_path / "start.json").write_text(json.dumps(start))
        options = ["--terminal", "--load", "start.json", "--opponent", opponent]
        return run("play", *options, typed=[*typed, "save end.json"]), sg.Replay.load(tmp_path / "end.json")

    return play


def test_a_whole_game_plays_through_a_pipe(tmp_path):
    typed = "hint\n" + "n ok\n" * 30 + "strike\nn ok\n" * 10 + "review\nsave\nquit\n"
    command = [*COMMAND, "play", "--terminal", "--seed", "4", "--opponent", "hard"]
    done = subprocess.run(command, input=typed, capture_output=True, text=True, cwd=tmp_path, env=ENVIRONMENT)
    assert done.returncode == 0, done.stderr
    replay = sg.Replay.load(tmp_path / "silvergold-1.json")
    assert replay.start.to_dict() == sg.Game(seed=4).to_dict()
    assert (replay.players, replay.final().winners()) == (("Player 1", LEVELS["hard"]), [1])
    assert "Game over: Hard wins" in done.stdout
    assert re.search(r"chance of winning turn by turn: \d+% \d+%.*\nTurn \d+, played: .*\n  better: ", done.stdout)
    assert "\x1b" not in done.stdout


@pytest.mark.parametrize(
    ("typed", "cells"),
    [
        (["a1", "ok"], "a1 a2 b2"),
        (["a1", ""], "a1 a2 b2"),
        (["r a1 ok"], "a1 b1 a2"),
        (["l", "B1", "OK"], "b1 a2 b2"),
        (["r m a1 ok"], "a1 b1 b2"),
        (["1 c2 ok"], "c2 d2 c3 d3"),
        (["i3 r d1 ok"], "d1 d2 d3"),
        (["c3, a3, b3 ok"], "a3 b3 c3"),
        (["n n ok"], "b1 b2 c2"),
    ],
)
def test_short_words_choose_turn_and_place_a_card(play, typed, cells):
    _, replay = play(*typed)
    assert " ".join(map(sg.cell_name, replay.start.cells(replay.actions[0]))) == cells


def test_a_preview_shows_the_shape_and_makes_no_move(play):
    printed, replay = play("r a1")
    assert re.search(r"1 @ @ \. \. ~.*\n2 @ \. \.", printed)
    assert "Completes star (worth 2). Score +6." in printed
    assert replay.actions == ()


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("e1 ok", "covers sea at e1"),
        ("h8 ok", "reaches off the board"),
        ("m a1 ok", "reaches off the board"),
        ("a1 c1 ok", "no card of yours can be placed on a1 c1"),
        ("2", "slot 2 is empty"),
        ("ok", "type a cell first"),
        ("strike", "a strike is not allowed"),
        ("undo", "no move to take back"),
        ("review", "not over yet"),
        ("[red]x", "'[red]x' is not a command"),
        ("save nowhere/game.json", "No such file or directory"),
    ],
)
def test_a_mistake_says_why_and_the_game_goes_on(play, typed, reason):
    printed, replay = play(typed)
    assert reason in printed
    assert replay.actions == ()


def test_a_hint_lists_chances_and_ok_plays_the_first(play):
    printed, replay = play("hint", "ok")
    hints = re.findall(r"^\d\. (.*) \(\d+% to win", printed, re.MULTILINE)
    assert len(hints) == 3
    assert replay.start.describe(replay.actions[0]) == hints[0]


def test_undo_takes_back_the_move_and_the_reply(play):
    _, replay = play("a1 ok", "undo")
    assert (replay.actions, replay.details["assisted"]) == ((), True)


def test_medium_plays_under_its_own_name_for_an_agent_that_is_not_on_offer(play):
    printed, _ = play(start=sg.Replay(sg.Game(seed=1), [], ["runs/gone", "Ann"], {"people": [1]}).to_dict())
    assert "Medium for runs/gone: place" in printed


def test_undo_names_the_move_and_redo_makes_it_again(play):
    printed, replay = play("a1 ok", "undo", "redo")
    assert "Taken back, with what followed it: Player 1: " in printed
    assert replay.actions == play("a1 ok")[1].actions


def test_a_forced_strike_is_shown_and_taken(play):
    printed, replay = play(start=position(player("aa"), player("aa../bb.."), drawn="X5"))
    assert "Player 1: take a strike and discard X5. No card could be placed." in printed
    assert replay.actions[0] == sg.STRIKE


def test_the_opponent_can_be_the_users_own_run_folder(play, tmp_path):
    (tmp_path / "run").mkdir()
    shutil.copy(next(Path(silvergold_agents.__file__).parent.rglob("ppo*.safetensors")), "run/model.safetensors")
    _, replay = play("n ok", start=sg.Game(seed=1).to_dict(), opponent="run")
    game = list(replay.positions())[1]
    assert replay.players == ("Player 1", "run")
    assert replay.actions[1] == silvergold_agents.load("ppo").act(game.observe(1)[None], game.action_mask()[None])[0]


def test_the_game_can_be_saved_after_an_agent_fails(play):
    printed, replay = play("a1 ok", opponent="contestants:Raises")
    assert "agent contestants:Raises failed" in printed
    assert len(replay.actions) == 1


def test_people_who_share_the_terminal_see_only_their_own_hand(run):
    printed = run("play", "--terminal", "--opponent", "person", "--seed", "1", typed=["", "n ok", ""])
    _, first, second = printed.split("Over to Player")
    for seat, screen in enumerate((first, second)):
        hands = [["?"] * 3] * 2
        hands[seat] = sg.Game(seed=1).hand(seat)
        assert re.findall(r"\b[123]: (\?|[A-Z]\d)", screen) == hands[0] + hands[1]


def test_save_without_a_name_overwrites_nothing_and_quit_stops(run, tmp_path):
    printed = run("play", "--terminal", "--players", "3", typed=["help", "save", "save", "quit", "save"])
    assert "mirror" in printed
    assert sorted(path.name for path in tmp_path.iterdir()) == ["silvergold-1.json", "silvergold-2.json"]
    assert sg.Replay.load("silvergold-2.json").players == ("Player 1", "casual-v0", "casual-v0")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--opponent", "heuristik"], "did you mean 'heuristic'"),
        (["--opponent", "easy"] * 4, "too many opponents"),
        (["--opponent", "easy", "--players", "1"], "too many opponents"),
        (["--players", "0"], "players must be a whole number from 1 to 4"),
        (["--rules", "standart"], "did you mean 'standard'"),
        (["--seed", "-1"], "seed must be"),
        (["--load", "lost.json"], "lost.json: cannot read it"),
    ],
)
def test_a_bad_option_stops_the_command_with_its_cause(run, options, cause):
    assert cause in run("play", "--terminal", *options, status=2)


@pytest.mark.parametrize("rules", ["standard", "collect", small_rules()])
def test_the_coloured_table_puts_two_seats_abreast_in_80_columns(rules):
    console = Console(file=io.StringIO(), force_terminal=True, width=80, record=True, markup=False)
    game = after(2, rules=rules)
    show(console, read_scene(game, ["[bold]Ann", "Bo"], 0, ()))
    screen = console.export_text()
    assert re.search(rf"\[bold\]Ann: {game.scores()[0]} .* Bo: {game.scores()[1]} ", screen)
    assert screen.count("░░") == sum(len(shape) for seat in game.to_dict()["players"] for shape in seat["placed"])


@pytest.fixture
def replay(tmp_path):
    start, actions = sg.Game(seed=2), []
    game = start.clone()
    for _ in range(3):
        actions.append(game.legal_actions()[0])
        game.play(actions[-1])
    replay = sg.Replay(start, actions, ["heuristic", "search"])
    replay.save(tmp_path / "game.json")
    return replay


def test_replay_prints_every_move_into_a_pipe(run, replay):
    printed = run("replay", "game.json")
    assert re.findall(r"Move (\d) of 3", printed) == ["0", "1", "2", "3"]
    assert f"Move 1 of 3, heuristic: {replay.start.describe(replay.actions[0])}" in printed
    assert "?" not in printed
    assert "1: ?" in run("replay", "game.json", "--seat", "0")


def test_replay_steps_back_and_forth_at_a_terminal(run, replay, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    printed = run("replay", "game.json", typed=["", "", "b", "9", "e", "0", "b", "q", "2"], stdin=Keyboard)
    assert re.findall(r"Move (\d) of 3", printed) == ["0", "1", "2", "1", "3", "0", "0"]
    assert "from 0 to 3" in printed


def test_a_gif_has_a_faithful_frame_for_the_deal_and_each_move(run, replay):
    run("replay", "game.json", "--gif", "game.gif")
    *_, before, final = replay.positions()
    expected = picture(final, names=replay.players, highlight=before.cells(replay.actions[-1]))
    with Image.open("game.gif") as gif:
        assert gif.n_frames == 4
        gif.seek(3)
        assert np.abs(np.array(gif.convert("RGB"), int) - np.array(expected)).max() < 40


def test_a_typed_position_makes_a_gif_of_one_frame(run, tmp_path):
    (tmp_path / "start.json").write_text(json.dumps(FIELD))
    run("replay", "start.json", "--gif", "start.GIF")
    with Image.open("start.GIF") as gif:
        assert gif.n_frames == 1


def test_replay_refuses_to_write_over_the_game_or_to_show_a_missing_seat(run, replay):
    assert "ends in .gif" in run("replay", "game.json", "--gif", "game.json", status=2)
    assert "--seat must be" in run("replay", "game.json", "--seat", "2", status=2)
    assert sg.Replay.load("game.json").actions == replay.actions


def test_save_replaces_only_an_earlier_save_of_the_same_game(run, tmp_path):
    (tmp_path / "rules.yaml").write_text("land: 60")
    typed = ["save rules.yaml", "save my game.json", "hint", "ok", "save my game.json"]
    printed = run("play", "--terminal", "--players=1", "--seed=1", typed=typed)
    assert "rules.yaml exists" in printed and (tmp_path / "rules.yaml").read_text() == "land: 60"
    assert f"--load {files.as_typed('my game.json')}" in printed
    assert len(sg.Replay.load(tmp_path / "my game.json").actions) == 1


@pytest.mark.parametrize(("opponent", "people"), [("person", [0, 1]), ("contestants:needs_a_small_seed", [0])])
def test_a_typed_position_seats_the_opponent_that_was_asked_for(play, opponent, people):
    assert play("hint", "ok", opponent=opponent)[1].details["people"] == people


def test_at_a_keyboard_only_a_word_shows_the_next_persons_hand(run):
    options = "play", "--terminal", "--opponent", "person", "--seed", "1"
    hasty = run(*options, typed=["show", "n", "", "", "ok", "save"], stdin=Keyboard).split("Over to Player 2", 1)[1]
    assert "Saved to" in hasty and not re.search(r"\b1: ", hasty)
    deliberate = run(*options, typed=["show", "n ok", "", "show"], stdin=Keyboard).split("Over to Player 2", 1)[1]
    assert f"1: {sg.Game(seed=1).hand(1)[0]}" in deliberate


def test_a_shared_game_ends_with_no_hand_shown(play):
    printed, _ = play("", "n ok", start=position(*[player("aa", hand=["X5"])] * 2, deck=[]), opponent="person")
    assert re.findall(r"(?<!Player )\b1: (\S+)", printed.split("Game over")[1]) == ["?", "?"]


def test_every_event_is_told_once_and_again_in_the_list_of_moves(play):
    start = position(player("aab/..b"), player("aa", hand=["X5"] * 3), drawn="I3")
    told, listed = play("n ok", "n ok", "moves", start=start)[0].split("> moves")
    for words in (
        "Completes star (worth 2). Score +6. Earns a card.",
        "Earns no card, as the hand is full. Every goal is complete. Last round!",
    ):
        assert (told.count(words), listed.count(words)) == (1, 1)
    assert "Easy went out by completing every goal." in told


def test_a_solo_review_gives_the_exact_cost_of_each_move(play):
    printed, _ = play("a2 ok", "review", start=position(player("aaa/...", hand=["I3"]), deck=[]))
    assert "Exactly what each move cost, in points of expected score: turn 1 6.00" in printed
    assert re.search("played: place the drawn I2.*\n  better: place I3 from slot 1", printed)


def test_a_file_of_another_kind_is_called_no_saved_game(run, tmp_path):
    (tmp_path / "rules.yaml").write_text("land: 60")
    for command in (["play", "--terminal", "--load"], ["replay"]):
        assert "rules.yaml: it is not a saved game" in run(*command, "rules.yaml", status=2)
