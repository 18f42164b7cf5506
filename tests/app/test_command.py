"""The command as a shell meets it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import silvergold_env as sg
from tavern import COMMAND, ENVIRONMENT

FORMATS = Path(__file__).parents[1] / "formats"


def silvergold(folder, *arguments, typed="", **variables):
    return subprocess.run(
        [*COMMAND, *arguments], cwd=folder, input=typed.encode(), capture_output=True, env=ENVIRONMENT | variables
    )


def test_the_version_is_the_packages(tmp_path):
    assert silvergold(tmp_path, "--version").stdout.decode().split() == ["silvergold", sg.__version__]


@pytest.mark.parametrize(("words", "completed"), [("silvergold ar", "arena"), ("silvergold train --res", "--resume")])
def test_a_shell_gets_completions(tmp_path, words, completed):
    asked = {"_SILVERGOLD_COMPLETE": "complete_bash", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
    assert silvergold(tmp_path, **asked).stdout.decode().split() == [completed]


@pytest.mark.parametrize(
    ("arguments", "status", "shown"),
    [
        (["play", "--help"], 0, "--opponent"),
        (["arena", "مدل", "random", "--games=10", "--workers=1"], 0, "mean score"),
        (["play", "--terminal", "--opponent=مدل", "--seed=1"], 0, "Saved to"),
        (["replay", os.fspath(FORMATS / "replay-1.json")], 0, "deck"),
        (["arena", "random", "greedy", "--rules=قانون.yaml"], 2, ".yaml: cannot read it"),
    ],
    ids=["help", "arena", "play", "replay", "mistake"],
)
def test_output_survives_a_cp1252_pipe(tmp_path, arguments, status, shown):
    shutil.copytree(FORMATS / "run-1", tmp_path / "مدل")
    done = silvergold(tmp_path, *arguments, typed="2 r a1\nsave\n", PYTHONIOENCODING="cp1252", PYTHONUTF8="0")
    printed = (done.stdout + done.stderr).decode("cp1252")
    assert done.returncode == status and shown in printed.replace("Deck", "deck") and "Traceback" not in printed


def test_the_arenas_json_of_format_1_is_still_what_it_prints(tmp_path):
    def read(text):
        return json.loads(text, parse_float=lambda number: round(float(number), 6))  # SciPy's last digits vary

    printed = read(silvergold(tmp_path, "arena", "greedy", "random", "--games=4", "--workers=1", "--json").stdout)
    stored = read((FORMATS / "arena-1.json").read_text().replace("66.32481894469878", "52.0"))  # an impossible limit
    identities = [(each.pop("agent"), len(each.pop("digest"))) for each in printed["agents"]]
    assert identities == [("greedy-v0", 16), ("random-v0", 16)]
    assert printed | {"timings": None} == stored | {"timings": None}


def test_evaluating_refuses_the_options_of_training(tmp_path):
    done = silvergold(tmp_path, "benchmark", "--evaluate=greedy", "--out=here")
    assert done.returncode == 2 and b"leave out --out" in done.stderr


def test_piped_input_is_utf_8_whatever_the_code_page(tmp_path):
    silvergold(tmp_path, "play", "--terminal", typed="save بازی.json\n", PYTHONIOENCODING="cp1252")
    assert [path.name for path in tmp_path.iterdir()] == ["بازی.json"]


@pytest.mark.parametrize("code", ["from silvergold_training import Config", "import silvergold_training.benchmark"])
def test_torch_without_the_rest_of_the_extra_gets_the_install_command(code):
    command = [sys.executable, "-c", f"import sys; sys.modules['pydantic'] = None; {code}"]
    assert 'pip install "silvergold[train]"' in subprocess.run(command, capture_output=True, text=True).stderr
