"""A model owns its inputs: features come in frozen versions, which its file records."""

import subprocess
import sys
from pathlib import Path

import pytest

import silvergold_agents
from silvergold_agents.afterstate.inputs import afterstate_v0
from silvergold_agents.afterstate.inputs.record import Count, record_of
from silvergold_agents.model_file import ModelFile, read_tensors, write_tensors
from silvergold_agents.registry import model_of


@pytest.mark.parametrize(
    ("name", "features"),
    [
        ("ppo-v0", "placement-v0"),
        ("master-v0", "afterstate-v0"),
        ("ppo-v1", "afterstate-v1"),
        ("master-v1", "afterstate-v1"),
    ],
)
def test_a_file_records_its_features_and_a_mismatch_is_refused(name, features, tmp_path):
    model_of(name).save(path := tmp_path / "model.safetensors")
    weights, header = read_tensors(path, 1)
    assert header["features"]["name"] == features and model_of(str(path)).kind == header["kind"]
    for change, cause in ({"name": "other-v7"}, "reads the features 'other-v7'"), ({"digest": "0"}, "been edited"):
        write_tensors(path, weights, {**header, "features": header["features"] | change})
        with pytest.raises(ValueError, match=cause):
            silvergold_agents.load(path)


def test_an_edit_to_the_released_counts_refuses_a_file_that_records_nothing(monkeypatch):
    counts, sizes = (
        list(afterstate_v0.COUNTS),
        [afterstate_v0.CELL_ROWS, afterstate_v0.GOAL_ROWS, afterstate_v0.GAME_ROWS, 64],
    )
    assert record_of("afterstate-v0", counts, sizes) == afterstate_v0.RECORD
    counts.insert(3, Count("mine", 1, 1))
    monkeypatch.setattr(afterstate_v0, "RECORD", record_of("afterstate-v0", counts, sizes))
    with pytest.raises(ValueError, match="put the change in a new version"):
        ModelFile.read(Path(silvergold_agents.__file__).with_name("weights") / "master-v0.safetensors")


def test_more_rules_in_the_engine_leave_the_shipped_models_loading():
    script = """
from silvergold_env.engine import state
import silvergold_env
state.HAND_RULES += ("later",)
state.GOAL_RULES += ("other",)
import silvergold_agents
for name in ("ppo-v0", "master-v0", "heuristic-v0"):
    silvergold_agents.load(name)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
