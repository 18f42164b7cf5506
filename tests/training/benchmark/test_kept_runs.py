"""A kept run is reused only by the code that made it."""

import inspect
import shutil
import sys
from importlib import resources
from pathlib import Path

import pytest

import silvergold_env as sg
from silvergold_agents.frozen.placement_v0 import features as placement_v0
from silvergold_agents.network import PlacementNetwork
from silvergold_training import train
from silvergold_training.benchmark import Task, evaluate, figures, run_benchmark, source_digest

SHORT = Task("short", steps=2048, deals=10)
LEARN = "import silvergold_agents\ndef learn(trial):\n {}\n return silvergold_agents.load('greedy')\n"


class Counted(Exception):
    pass


def kept(folder, algorithm, **config):
    """How many runs a call would reuse."""

    def stop(done, total, run):
        raise Counted(done)

    with pytest.raises(Counted) as counted:
        run_benchmark({"algorithms": algorithm, "tasks": SHORT, "seeds": 1} | config, folder, progress=stop)
    return counted.value.args[0]


def keep(folder, algorithm, tasks=SHORT):
    assert not run_benchmark({"algorithms": algorithm, "tasks": tasks, "seeds": 1}, folder, shard="1/1").failed
    assert kept(folder, algorithm, tasks=tasks) == 1


def edit(file):
    file.write_text(file.read_text("utf-8") + "\nEDITED = True\n", "utf-8")


@pytest.fixture
def copy_of(tmp_path, monkeypatch):
    """Makes the benchmark read a copy of our source, and gives the file there that defines an object."""
    for name, folder in list(source_digest._PACKAGES.items()):
        copy = shutil.copytree(folder, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__", "weights"))
        monkeypatch.setitem(source_digest._PACKAGES, name, copy)
    return lambda thing: tmp_path.joinpath(*inspect.getmodule(thing).__name__.split(".")).with_suffix(".py")


@pytest.mark.parametrize("algorithm", ["a2c", "learners:fixed"])
def test_an_edit_to_our_network_features_trainer_or_game_is_noticed(algorithm, copy_of, tmp_path, monkeypatch, caplog):
    keep(tmp_path, algorithm)
    edit(copy_of(figures))
    assert kept(tmp_path, algorithm) == 1
    for thing in (PlacementNetwork, placement_v0, train, sg.GameBatch):
        source = copy_of(thing).read_bytes()
        edit(copy_of(thing))
        with pytest.raises(ValueError, match="restart this process"):
            kept(tmp_path, algorithm)
        with monkeypatch.context() as restarted:
            restarted.setattr(source_digest, "_ours_as_imported", source_digest._our_files_digest())
            assert kept(tmp_path, algorithm) == 0
        copy_of(thing).write_bytes(source)
    assert kept(tmp_path, algorithm) == 1 and caplog.text.count("are being done again: 1.") == 4


@pytest.mark.parametrize(
    ("statement", "edited", "reused"),
    [
        ("import beside", "beside.py", 0),
        ("from . import layers", "lab/layers.py", 0),
        ("from .layers import *", "beside.py", 0),
        ("import lab.layers as layers", "lab/__init__.py", 0),
        ("import beside", "lab/layers.py", 1),
    ],
)
def test_an_edit_to_a_module_that_the_users_algorithm_imports_is_noticed(
    statement, edited, reused, tmp_path, monkeypatch
):
    def restart():
        for name in ("lab", "lab.mine", "lab.layers", "beside"):
            sys.modules.pop(name, None)

    (tmp_path / "lab").mkdir()
    sources = {"beside.py": "", "lab/__init__.py": "", "lab/layers.py": "import beside"}
    mine = f"{statement}\n{LEARN.format('pass')}" if "*" in statement else LEARN.format(statement)
    for name, source in (sources | {"lab/mine.py": mine}).items():
        (tmp_path / name).write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    restart()
    keep(tmp_path, "lab.mine:learn")
    edit(tmp_path / edited)
    restart()
    assert kept(tmp_path, "lab.mine:learn") == reused


def test_an_edit_to_a_network_that_a_setting_names_is_noticed(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "trunk.py").write_text("def Net(): pass")
    keep(tmp_path, row := {"algorithm": "learners:tunable", "sizes": ["trunk:Net", "names:nothing"]})
    edit(tmp_path / "trunk.py")
    del sys.modules["trunk"]
    assert kept(tmp_path, row) == 0
    with pytest.raises(ValueError, match="cannot import trunk:Nett"):
        kept(tmp_path, {"algorithm": "planes-ppo", "network": "trunk:Nett"})


def test_a_run_is_kept_for_an_opponents_weights_and_not_for_their_place(tmp_path, monkeypatch):
    def run(file):
        row, task = {"algorithm": "learners:fixed", "agent": "ppo-v0"}, {"name": "it", "opponent": file, "deals": 4}
        config = {"algorithms": row, "tasks": task, "seeds": 1}
        return run_benchmark(config, tmp_path, shard="1/1", progress=lambda *now: calls.append(now)).runs[0]

    calls, weights = [], resources.files("silvergold_agents") / "weights"
    monkeypatch.chdir(tmp_path)
    first = run(shutil.copy(weights / "ppo-v0.safetensors", "one.safetensors"))
    assert run(shutil.copy("one.safetensors", "other.safetensors")) == first and calls[-1] == (1, 1, None)
    second = run(shutil.copy(weights / "planes-v0.safetensors", "one.safetensors"))
    assert second.result == evaluate("ppo-v0", Task("it", opponent="planes-v0", deals=4)).result.value != first.result


def test_an_edit_to_an_opponents_code_is_noticed(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "rival.py").write_text("from contestants import First\ndef make(**game): return First()")
    task = Task("it", test_sets={"rival": {"opponent": "rival:make"}}, deals=10)
    keep(tmp_path, "learners:fixed", tasks=task)
    edit(tmp_path / "rival.py")
    del sys.modules["rival"]
    assert kept(tmp_path, "learners:fixed", tasks=task) == 0


def test_a_task_stores_its_opponents_with_their_versions():
    stored = Task("it", opponent="greedy", test_sets={"other": {"opponent": "casual"}}).to_dict()
    assert (stored["test_opponent"], stored["test_sets"]["other"]["opponent"]) == ("greedy-v0", "casual-v0")


def test_a_run_of_the_first_release_is_recognised_left_in_place_and_not_reused(tmp_path, caplog):
    (tmp_path / "runs").mkdir()
    old = Path(shutil.copy(Path(__file__).parents[2] / "formats" / "benchmark-run-1.json", tmp_path / "runs"))
    assert kept(tmp_path, "dqn", tasks="vs-heuristic-v0", scale=1 / 16) == 0
    assert "are being done again: 1." in caplog.text and old.exists()
