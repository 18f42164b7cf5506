import contextlib
import json
import os
import re
import runpy
import sqlite3
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from safetensors.numpy import load_file

import silvergold_env as sg
from silvergold_agents.arena import play_match

EXAMPLES = Path(__file__).parents[2] / "training"
TOOLS = EXAMPLES.parent / "tools"


def python(folder, *arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    options = {"cwd": folder, "env": os.environ | environment, "capture_output": True, "text": True}
    result = subprocess.run(command, check=False, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def share_after_training(folder, example, steps):
    output = python(folder, EXAMPLES / example, "--steps", steps, "--games", 100)
    return float(re.search(r"share against greedy: (\S+)", output)[1])


@pytest.mark.parametrize(("example", "steps"), [("maskable_ppo", 30_000), ("self_play", 16_000)])
@pytest.mark.slow
def test_a_short_run_learns_and_saves_a_model_that_the_arena_opens(tmp_path, example, steps):
    share = share_after_training(tmp_path, f"{example}.py", steps)
    [model] = tmp_path.glob("*.safetensors")
    assert share > 0.6
    assert play_match([model, "greedy"], 100).agents[0].share == pytest.approx(share, abs=0.006)


@pytest.mark.slow
def test_the_training_script_does_the_commands_job(tmp_path):
    assert share_after_training(tmp_path, "train_ppo.py", 40_000) > 0.6
    assert (tmp_path / "runs" / "ppo-1" / "learning_curve.png").exists()


@pytest.mark.slow
def test_an_own_network_is_trained_and_opens_in_the_arena_command(tmp_path):
    share = share_after_training(tmp_path, "own_network.py", 2000)
    name = f"{tmp_path / 'runs' / 'own'}@own_network:ConvNetwork"
    output = python(EXAMPLES, "-m", "silvergold_app", "arena", name, "greedy", "--games=100", "--workers=2", "--json")
    assert json.loads(output)["agents"][0]["share"] == pytest.approx(share, abs=0.006)


def test_the_own_networks_stamps_are_the_cells_that_actions_cover():
    stamps = runpy.run_path(str(EXAMPLES / "own_network.py"))["stamps"](sg.Rules()).view(-1, 8, 4, 4)
    position = sg.Game(seed=0).to_dict()
    for card, name in enumerate(sg.Rules().cards):
        game = sg.Game.from_dict({**position, "drawn": name})
        for orientation in range(8):
            cells = [8 * row + column for row, column in stamps[card, orientation].nonzero().tolist()]
            assert cells == sorted(game.cells(sg.encode_action(0, orientation, 0)))


@pytest.mark.slow
@pytest.mark.parametrize(("example", "steps"), [("with_tianshou.py", 8000), ("with_torchrl.py", 3000)])
def test_another_library_learns_through_its_own_wrapper(tmp_path, example, steps):
    assert share_after_training(tmp_path, example, steps) > 0.55


@pytest.mark.slow
def test_behaviour_cloning_learns_from_a_recorded_dataset(tmp_path):
    store = {"MINARI_DATASETS_PATH": str(tmp_path)}
    python(tmp_path, "-m", "silvergold_app", "dataset", "heuristic", "--games=300", **store)
    output = python(tmp_path, EXAMPLES / "behaviour_cloning.py", "silvergold/heuristic-v0", "--games=100", **store)
    assert float(re.search(r"share against greedy: (\S+)", output)[1]) > 0.8


@pytest.mark.slow
def test_optuna_reports_the_best_of_the_runs_that_it_made(tmp_path):
    output = python(tmp_path, EXAMPLES / "with_optuna.py", "--trials=2", "--scale=0.01", "--task=solo")
    results = [json.loads(file.read_text())["outcome"]["result"] for file in tmp_path.glob("runs/optuna/runs/*")]
    assert len(set(results)) == 2 and f"best result {max(results):.3f}," in output


@pytest.mark.slow
def test_mlflow_gets_a_runs_settings_figures_and_model(tmp_path):
    (tmp_path / "small.yaml").write_text("{steps: 1024, ppo: {games: 16}, evaluation: {games: 4}}")
    python(tmp_path, EXAMPLES / "with_mlflow.py", "--config=small.yaml")
    with contextlib.closing(sqlite3.connect(tmp_path / "mlflow.db")) as store:
        assert store.execute("select value from params where key = 'ppo.games'").fetchall() == [("16",)]
        assert store.execute("select step from metrics where key = 'train/value_loss'").fetchall() == [(512,), (1024,)]
    assert list(tmp_path.glob("mlruns/**/model.safetensors"))


@pytest.mark.slow
def test_the_example_agent_ranks_between_greedy_and_heuristic(tmp_path):
    output = python(tmp_path, EXAMPLES / "own_agent.py", "--games", 20)
    shares = {name: float(share) for name, share in re.findall(r"(\w+) +share (\S+)", output)}
    assert shares["greedy"] < shares["Snug"] < shares["heuristic"]


def test_the_example_agents_entry_point_registers_its_name(tmp_path):
    snippet = re.search(r"\[project.*\n.*", (EXAMPLES / "own_agent.py").read_text())[0]
    [(group, entries)] = tomllib.loads(snippet)["project"]["entry-points"].items()
    installed = tmp_path / "snug-1.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text("Metadata-Version: 2.1\nName: snug\nVersion: 1\n")
    (installed / "entry_points.txt").write_text(f"[{group}]\nsnug = {entries['snug']}\n")
    code = "import silvergold_agents; print(type(silvergold_agents.load('snug')).__name__)"
    assert python(tmp_path, "-c", code, PYTHONPATH=f"{tmp_path}{os.pathsep}{EXAMPLES}").strip() == "Snug"


def test_a_halved_model_is_smaller_and_plays_as_well(tmp_path):
    whole, half = EXAMPLES.parent / "tests/formats/run-1/model.safetensors", tmp_path / "half.safetensors"
    python(tmp_path, TOOLS / "halve_model.py", whole, half)
    assert half.stat().st_size < 0.55 * whole.stat().st_size
    scores = [play_match([model, "greedy"], 20).tables[0].scores for model in (whole, half)]
    assert (scores[0] == scores[1]).mean() > 0.8


@pytest.mark.slow
def test_the_own_trunk_trains_by_the_command_in_its_docstring(tmp_path):
    _, *arguments = re.search("silvergold train .*", (EXAMPLES / "own_trunk.py").read_text())[0].split()
    small = "--steps=500", "--set=ppo.games=16", "--set=evaluation.games=4", f"--out={tmp_path}"
    assert f"{tmp_path}@own_trunk:ConvNetwork" in python(EXAMPLES, "-m", "silvergold_app", *arguments, *small)
    assert "trunk.0.layers.1.weight" in load_file(tmp_path / "model.safetensors")
