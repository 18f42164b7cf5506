"""A name is resolved once. From then on the agent itself is what is held, stored and compared."""

import dataclasses
import importlib
import pickle
import shutil
import sys
from pathlib import Path

import pytest

from released import FOLDER, turns
from silvergold_agents import resolve
from silvergold_agents.registry import full_name, imports_of, model_of

AGENT = """
import helper_of_mine
class Agent:
    def __init__(self, players, rules, seed): pass
    def act(self, observations, masks): return masks.argmax(axis=1)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("run").mkdir()
    model_of("ppo-v1").save("run/model.safetensors")
    yield Path.cwd()
    for module in ("agent_of_mine", "helper_of_mine"):
        sys.modules.pop(module, None)


def test_a_name_gets_its_version_or_its_whole_path(folder):
    for typed, expected in {
        " PPO ": "ppo-v1",
        "ppo-v0": "ppo-v0",
        "greedy": "greedy-v0",
        "optimal": "optimal",
        "planes+search": "planes-v0+search:256",
        "run": str(folder / "run"),
        "contestants:needs_a_small_seed": "contestants:needs_a_small_seed",
    }.items():
        found = resolve(typed)
        assert found.name == full_name(typed) == expected and resolve(expected).digest == found.digest != ""
    assert full_name("run@never_imported:Net+search:8") == f"{folder / 'run'}@never_imported:Net+search:8"
    assert [imports_of(name) for name in ("run@a:B+search", "a:b", "sb3:x.zip", "ppo")] == [
        ["a:B"],
        ["a:b"],
        ["sb3:x.zip"],
        [],
    ]


def test_the_digest_follows_the_weights_and_the_search_and_not_the_place(folder):
    before, model = resolve("run"), model_of("run")
    assert before.digest == resolve(shutil.copytree("run", "moved")).digest == resolve("ppo-v1").digest
    dataclasses.replace(model, weights={**model.weights, "preference": -model.weights["preference"]}).save("changed")
    names = "run", "changed", "greedy", "random", "planes", "planes+search:8", "planes+search:16"
    assert len({resolve(name).digest for name in names}) == len(names)


def test_it_plays_on_once_its_file_is_gone_and_can_be_made_again_from_its_bytes(folder):
    found, asked = resolve("run"), turns(2, "standard")
    shutil.rmtree("run")
    with pytest.raises(ValueError, match="resolved already"):
        resolve(found, device="cuda")
    for copy in (found, pickle.loads(pickle.dumps(found)), resolve(found.name, data=found.to_bytes())):
        assert (copy.name, copy.digest) == (found.name, found.digest)
        assert (copy().act(*asked) == resolve("ppo-v1")().act(*asked)).all()


def test_the_digest_follows_the_users_code_and_what_that_imports(folder):
    Path("agent_of_mine.py").write_text(AGENT)
    Path("helper_of_mine.py").write_text("A = 1")
    before = resolve("agent_of_mine:Agent").digest
    Path("helper_of_mine.py").write_text("A = 22")
    edited = resolve("agent_of_mine:Agent")
    assert edited().act(*turns(2, "standard")).shape == (3,)
    with pytest.raises(ValueError, match=r"helper_of_mine\.py has changed since it was imported"):
        assert edited.digest
    importlib.reload(sys.modules["helper_of_mine"])
    assert resolve("agent_of_mine:Agent").digest not in (before, "")


@pytest.mark.parametrize("name", ["ppo", "heuristic", "sb3:model.zip", "run@one:Net"])
def test_a_network_that_would_have_no_effect_is_refused(name, folder):
    with pytest.raises(ValueError, match="network=other:Net has no effect"):
        resolve(name, network="other:Net")


def test_a_zip_is_refused_a_device_that_is_not_there():
    with pytest.raises(ValueError, match="no such device"):
        resolve(f"sb3:{FOLDER / 'sb3-island.zip'}", device="cuda:99")()
