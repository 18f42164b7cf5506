"""What was released stays as it was. The recordings and files here were made by the release that brought each."""

import importlib
import json
import shutil
from importlib import resources

import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file
from sb3_contrib import MaskablePPO
from scipy.optimize import isotonic_regression

import silvergold_agents
import silvergold_env as sg
from released import FOLDER, LINEUPS, advice, moves, recording, turns
from silvergold_agents.afterstate.calibration import cards_against, scaled
from silvergold_agents.network import PlacementNetwork
from silvergold_env.game.planning import rebuilt_records
from silvergold_env.sb3 import SilverGoldVecEnv
from silvergold_training import Config, train
from silvergold_training.benchmark import BenchmarkConfig

VERSIONED = [name for name in silvergold_agents.names() if "-v" in name]


@pytest.mark.parametrize("name", VERSIONED)
def test_an_agent_with_a_version_makes_its_recorded_moves(name):
    recorded = recording(name)
    assert [moves(name, *lineup) for lineup in LINEUPS] == [recorded["moves {} {}".format(*each)] for each in LINEUPS]


@pytest.mark.parametrize("name", ["planes-v0+search:32", "ppo-v0+search:32"])
def test_a_shipped_model_makes_its_recorded_moves_with_search(name):
    assert [moves(name, *lineup) for lineup in LINEUPS[::5]] == [*recording("with-search")[name].values()]


# The recorded chances were scaled by these constants at tables that they were not fitted on, and put in order.
SCALED_BY = {
    ("ppo-v1", "choose"): (0.88, -0.060),
    ("ppo-v1", "collect"): (0.97, 0.061),
    ("master-v1", "choose"): (0.96, -0.042),
    ("master-v1", "collect"): (1.02, 0.070),
}


@pytest.mark.parametrize("name", ["search-v0", "ppo-v0", "master-v0", "ppo-v1", "master-v1"])
def test_an_analyst_gives_its_recorded_advice(name):
    for players, rules in LINEUPS[::5]:
        found, (slope, per_card) = np.array(advice(name, players, rules)), SCALED_BY.get((name, rules), (1, 0))
        game = rebuilt_records(turns(players, rules)[0][2:], sg.PRESETS[rules], 0)
        chances = scaled(found[:, 1], slope, per_card * cards_against(game))
        found[:, 1] = isotonic_regression(chances, increasing=False).x
        np.testing.assert_allclose(found, recording(name)[f"advice {players} {rules}"], atol=1e-3)


def shipped_ppo_outputs():
    path = str(resources.files("silvergold_agents") / "weights" / "ppo-v0.safetensors")
    with safe_open(path, "np") as file:
        network = PlacementNetwork(**json.loads(file.metadata()["silvergold"])["settings"])
    network.load_state_dict(load_file(path))
    outputs = {}
    for players, rules in LINEUPS:
        observations, masks = map(torch.tensor, turns(players, rules))
        with torch.no_grad():
            logits, values = network(observations, masks)
        outputs[f"{players} {rules}"] = [*logits.topk(2).values.flatten().tolist(), *values.tolist()]
    return outputs


def test_the_network_of_ppo_gives_its_recorded_logits_and_values():
    recorded = recording("ppo-v0-outputs")
    for lineup, outputs in shipped_ppo_outputs().items():
        np.testing.assert_allclose(outputs, recorded[lineup], atol=1e-3, err_msg=lineup)


@pytest.mark.parametrize("name", ["sb3-settings", "sb3-network", "sb3-island", "sb3-placement"])
def test_a_stable_baselines3_zip_opens_plays_as_it_did_and_learns_on(name):
    model = MaskablePPO.load(FOLDER / f"{name}.zip", SilverGoldVecEnv(2, rules="choose"))
    observations, masks = turns(2, "choose")
    assert model.predict(observations, action_masks=masks, deterministic=True)[0].tolist() == recording("sb3")[name]
    assert model.learn(16).num_timesteps == 16


def test_a_run_that_was_stopped_resumes_and_finishes(tmp_path):
    run = shutil.copytree(FOLDER / "stopped-run", tmp_path / "run")
    before = (run / "metrics.csv").read_text().splitlines()
    train(out=run, resume=True, quiet=True)
    after = (run / "metrics.csv").read_text().splitlines()
    assert [row.split(",")[0] for row in after[: len(before)]] == [row.split(",")[0] for row in before]
    assert int(before[-1].split(",")[0]) < int(after[-1].split(",")[0]) == Config.load(run / "config.yaml").steps
    game = sg.Game(3, "collect", seed=0)
    game.play(silvergold_agents.load(run, 3, "collect").act(game.observe(0)[None], game.action_mask()[None])[0])


@pytest.mark.parametrize("name", ["ppo", "a2c", "dqn", "mlp_ppo"])
def test_a_config_can_name_a_shipped_algorithm_by_its_path(name):
    reference = f"silvergold_training.benchmark.algorithms:{name}"
    assert reference in json.dumps(BenchmarkConfig.load({"algorithms": [reference]}).to_dict())
    assert callable(getattr(importlib.import_module(reference.partition(":")[0]), name))
