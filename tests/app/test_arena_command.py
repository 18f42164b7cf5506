import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from silvergold_agents.arena import play_match
from silvergold_app.cli import app
from silvergold_app.printing import grid, results_console, three_digits


def arena(*arguments):
    result = CliRunner().invoke(app, ["arena", "--workers", "1", *arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def in_a_process(folder, *arguments):
    command = [sys.executable, "-m", "silvergold_app", "arena", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_json_is_the_functions_result_with_timings_apart(tmp_path):
    options = ["--games", "8", "--players", "3", "--rules", "collect", "--seed", "5", "--tuning"]
    result = arena("random", "greedy", *options, "--json", "--replays", str(tmp_path))
    report = json.loads(result.stdout)
    expected = play_match(["random", "greedy"], 8, 3, "collect", 5, purpose="tuning").to_dict()
    assert [timing["ms_per_move"] > 0 for timing in report.pop("timings")["agents"]] == [True, True]
    assert report == {key: value for key, value in expected.items() if key != "timings"}
    assert {"name", "share", "low", "high", "mean_score", "elo"} <= set(report["agents"][0])
    assert report["seed"] == "5"
    assert "Played 9 games" in result.stderr
    assert len(list(tmp_path.iterdir())) == 9


def test_the_table_repeats_exactly_and_lists_the_best_first():
    arguments = ["random", "heuristic", "greedy", "--games", "20"]
    text = arena(*arguments).stdout
    best = play_match(arguments[:3], 20).agents[1]
    assert text == arena(*arguments).stdout
    assert text.index("heuristic") < text.index("greedy") < text.index("random")
    assert f"{best.share:.3f} [{best.low:.3f}, {best.high:.3f}]" in text
    assert "against" in text


def test_an_interval_ends_at_the_highest_possible_score():
    text = arena("heuristic", "random", "--players", "1", "--games", "5").stdout
    assert re.search(r"heuristic .*\] +\d+\.\d \[\d+\.\d, 52\.0\]", text), text


def test_names_in_a_table_stay_text(capsys):
    names = ["solo [small]", "[/]", ":smile:"]
    results_console().print(grid(names, [names], names=1), names[1])
    printed = capsys.readouterr().out
    assert [printed.count(name) for name in names] == [2, 3, 2]


def test_one_game_on_one_deal_is_in_the_singular():
    assert "1 game for each agent, on 1 report deal." in arena("random", "--players", "1", "--games", "1").stdout


@pytest.mark.parametrize(("pace", "text"), [(1153.2, "1150"), (212.4, "212"), (0.00004321, "0.0000432")])
def test_a_pace_is_written_with_no_exponent(pace, text):
    assert three_digits(pace) == text


@pytest.mark.parametrize("workers", ["1", "2"])
def test_an_agent_in_the_current_folder_may_print_without_spoiling_the_json(tmp_path, workers):
    code = "class Bot:\n def __init__(s, **k): pass\n def act(s, o, m): print('thinking'); return m.argmax(1)\n"
    (tmp_path / "mine.py").write_text(code)
    result = in_a_process(tmp_path, "mine:Bot", "random", "--games", "4", "--workers", workers, "--json")
    assert json.loads(result.stdout)["agents"][0]["name"] == "mine:Bot"
    assert "thinking" in result.stderr


def test_a_failing_agent_gives_its_own_traceback_one_message_and_status_2(tmp_path):
    (tmp_path / "mine.py").write_text("class Bot:\n def __init__(s, **k): pass\n def act(s, o, m): return 1 / 0\n")
    result = in_a_process(tmp_path, "mine:Bot", "random", "--games", "2")
    assert (result.returncode, result.stdout) == (2, "")
    assert "agent 'mine:Bot' failed at move 1 of the deal with seed" in result.stderr
    assert "mine.py, line 3" in result.stderr
    assert re.findall(r'File ".*?(\w+.py)", line', result.stderr) == ["mine.py"]


def test_the_documented_command_gives_the_documented_table():
    page = (Path(__file__).parents[2] / "docs" / "arena.md").read_text(encoding="utf-8")
    command, table = re.findall(r"```(?:bash|text)\n(.*?)```", page, re.DOTALL)[:2]
    assert arena(*command.split()[2:]).stdout == table
