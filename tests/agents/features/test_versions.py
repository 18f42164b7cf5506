"""A model owns its inputs: features come in frozen versions, which its file records."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import silvergold_agents
from released import turns
from silvergold_agents.features import afterstate_v0, placement_v0
from silvergold_agents.features.extension import extend
from silvergold_agents.features.feature_set import Count, record_of
from silvergold_agents.features.placement_settings import FEATURE_SETS, PlacementSettings, encode
from silvergold_agents.model_file import ModelFile, read_tensors, write_tensors
from silvergold_agents.network import PlacementNetwork
from silvergold_agents.registry import model_of
from silvergold_training import save_model
from tabletop import covering, player, typed_game


def free_in_the_top_row(games, actions, cells):
    return np.bitwise_count(games["seats"]["free"][:, 0] & ~cells & 0xFF)[:, None]


@pytest.fixture
def new_version(monkeypatch):
    features = extend(placement_v0.FEATURE_SET, "placement-new", [Count("top_row", 1, 4)], free_in_the_top_row)
    monkeypatch.setitem(FEATURE_SETS, features.name, features)
    return features.name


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


def test_a_new_version_has_its_count_beside_the_old_ones(new_version):
    game = typed_game(player("aa../b..."), drawn="I2")
    arrays = game.observe(0)[None], game.action_mask()[None], game.rules
    old, new = encode(*arrays, PlacementSettings()), encode(*arrays, PlacementSettings(features=new_version))
    changes = dict(zip(new.actions.tolist(), new.changes[:, -1].tolist(), strict=True))
    assert [changes[covering(game, cells)] for cells in ("a1 b1", "a1 a2", "a2 b2")] == [-2, -1, 0]
    assert new.game_features[0, 47] == 1 and (np.delete(new.game_features, 47, 1) == old.game_features).all()
    assert (new.changes[:, :-1] == old.changes).all()


def test_the_manuals_feature_passes_the_manuals_test(monkeypatch):
    page, names = (Path(__file__).parents[3] / "docs/extending-the-agents.md").read_text("utf-8"), {}
    for source in re.findall(r'```py(?:thon)?\n((?:"""|import ).*?)```', page, re.DOTALL):
        exec(source, names)
    monkeypatch.setitem(FEATURE_SETS, "rim-v0", names["FEATURE_SET"])
    names["test_a_move_lowers_the_count_by_the_symbols_that_it_covers_on_the_rim"]()


def test_a_network_learns_from_a_new_version_and_its_file_needs_that_version(new_version, tmp_path, monkeypatch):
    torch.manual_seed(0)
    network, arrays = PlacementNetwork(features=new_version), turns(2, "standard")
    logits, values = network(*map(torch.tensor, arrays))
    (logits.logsumexp(1).sum() + values.sum()).backward()
    assert network.move_layer.grad[-1].any() and network.critic.facts.weight.grad[:, 47].any()
    save_model(network, path := tmp_path / "model.safetensors")
    chosen = silvergold_agents.load(path).act(*arrays)
    torch.testing.assert_close(logits[range(3), chosen], logits.max(1).values)
    monkeypatch.delitem(FEATURE_SETS, new_version)
    with pytest.raises(ValueError, match="unknown features 'placement-new'"):
        silvergold_agents.load(path)
