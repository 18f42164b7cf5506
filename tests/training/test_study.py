"""A league, a longer run, its Elo and a best response, by the commands alone."""

import csv
import os
import re
import shlex

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from own_training import tiny
from silvergold_agents.arena import play_match
from silvergold_app.cli import app
from silvergold_env.io import files
from silvergold_training import Config, train
from silvergold_training.run.folder import RunFolder
from silvergold_training.study.exploit import config_against, measure
from silvergold_training.study.ratings import rate_snapshots


def silvergold(*arguments):
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.stderr
    return done.stdout


@pytest.mark.skipif(os.name == "nt", reason="it splits a command as a POSIX shell does")
def test_a_study_needs_no_python_and_keeps_to_the_runs_own_rules(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    slowly = {"ppo.learning_rate": 1e-4}
    files.write_yaml("small.yaml", tiny(rules={"land": 53}, start_from="td-v0", **slowly).to_dict())
    silvergold("train", "small.yaml", "--out=run", "--set=opponent=[self, pool, greedy]")
    printed = silvergold("train", "--resume", "--out=run", "--steps=960")
    arena, play = (shlex.split(command)[1:] for command in printed.partition("Next: ")[2].split(", or "))
    assert "custom rules" in silvergold(*arena, "--games=2", "--workers=1") and play[-2:] == arena[-2:]

    assert "960" in silvergold("elo", "run", "--anchor=random", "--games=16", "--workers=1")
    with (tmp_path / "run" / "elo.csv").open() as file:
        rows = [{key: float(value) for key, value in row.items()} for row in csv.DictReader(file)]
    assert [row["steps"] for row in rows] == [0, 320, 640, 960]
    assert 0 < rows[-1]["low"] < rows[-1]["elo"] < rows[-1]["high"]
    assert np.array(Image.open("run/elo.png")).std() > 10

    small = "--set=ppo.games=8", "--set=evaluation.games=2", "--steps=200", "--games=16", "--workers=1"
    printed = silvergold("exploit", "run", "--out=response", "--set=start_from=run", *small)
    assert re.search(r"its start: run +0\.500 \[", printed) and re.search(
        r"best response: response +0\.\d+ \[", printed
    )
    assert Config.load("response/config.yaml").rules[0].land == 53


@pytest.mark.parametrize("players", [1, 3])
def test_rating_takes_two_matches_for_each_snapshot_at_most(players, tmp_path):
    folder, totals = RunFolder(train(tiny(players=players, **{"evaluation.every": 160}), tmp_path, quiet=True)), set()
    ratings = rate_snapshots(folder, "greedy", 3, progress=lambda played, total: totals.add(total))
    assert len(ratings) == 5 and totals == {3 * (6 if players == 1 else 9)}


def test_what_cannot_be_studied_is_explained(tmp_path):
    with pytest.raises(ValueError, match="holds no run with snapshots"):
        rate_snapshots(RunFolder(tmp_path), "greedy", 2)
    with pytest.raises(ValueError, match=r"no agent, model file or run folder is named .*5\.safetensors"):
        config_against("run/snapshots/5.safetensors", Config(), {})
    with pytest.raises(ValueError, match="only in a game of several players"):
        config_against("greedy", Config(), {"players": 1})


@pytest.mark.slow
def test_a_best_response_finds_a_planted_fault_that_a_far_stronger_player_misses(tmp_path):
    faulty, short = "own_training:Panics", {"steps": 600_000, "evaluation.games": 2}
    found = measure(RunFolder(train(config_against(faulty, Config.load("exploit"), short), tmp_path, quiet=True)), 1000)
    assert found.gain.low > 0.05
    assert found.after.low > play_match(["ppo-v1", faulty], 1000).agents[0].high
