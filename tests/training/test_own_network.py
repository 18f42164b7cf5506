import os
import shlex
import subprocess
import sys

import numpy as np
import pytest

import own_training
import silvergold_agents
from own_training import tiny
from runs import WITH_SUPPORT, metrics, start
from silvergold_agents.arena import play_match
from silvergold_agents.registry import model_of
from silvergold_env.io import files
from silvergold_training import save_model, train
from tabletop import after


def test_a_model_with_its_own_network_opens_only_when_that_is_named_again(tmp_path):
    run = train(tiny(network="own_training:Network"), tmp_path, quiet=True)
    with pytest.raises(ValueError, match=r"own_training:Network.*name it again"):
        silvergold_agents.load(run)
    agents = {
        "argument": silvergold_agents.load(run, network="own_training:Network"),
        "name": f"{run}@own_training:Network",
    }
    assert play_match(agents, 8).agents[0].share == 0.5


def test_it_takes_settings_and_trains_on_several_rules_and_table_sizes(tmp_path):
    network = {"kind": "own_training:Network", "width": "7"}
    run = train(tiny(network=network, players=[2, 3], rules=["standard", "collect"]), tmp_path, quiet=True)
    model = model_of(name := f"{run}@own_training:Network")
    assert len(model.weights["1.weight"]) == 7 and len(model.trained_for) == 4
    for players, rules in model.trained_for:
        assert play_match([name, "random"], 6, players, rules).agents[0].games == 6


@pytest.mark.parametrize(
    "changes", [{"network": "own_training:InBfloat16"}, {"network": "own_training:Network", "precision": "bfloat16"}]
)
def test_it_trains_and_plays_in_bfloat16(changes, tmp_path):
    run = train(tiny(**changes), tmp_path, quiet=True)
    assert all(np.isfinite(float(figure)) for figure in metrics(run)[-1].values() if figure)
    assert play_match([f"{run}@{changes['network']}", "random"], 8).agents[0].games == 8


@pytest.mark.skipif(sys.platform == "win32", reason="it splits the command as a POSIX shell does")
@pytest.mark.slow
def test_the_command_that_is_printed_after_the_run_works_as_printed(tmp_path):
    files.write_yaml(tmp_path / "mine.yaml", tiny(network="own_training:Network", players=3, rules="choose").to_dict())
    with start(tmp_path, "mine.yaml", "--out", "my run") as process:
        printed = process.communicate()[0]
    _, *arguments = shlex.split(printed.partition("Next: ")[2].splitlines()[0].partition(", or")[0])
    command = [sys.executable, "-m", "silvergold_app", *arguments, "--games=6", "--workers=1"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | WITH_SUPPORT, capture_output=True, text=True)
    assert done.returncode == 0 and "my run" in done.stdout and "warning" not in done.stderr, done.stderr


@pytest.mark.slow
def test_its_exception_keeps_its_traceback_in_the_command(tmp_path):
    with start(tmp_path, "--set", "network=own_training:Broken", "--workers", "1") as process:
        said = process.communicate()[1]
    assert process.returncode and 'raise ValueError("my own mistake")' in said and "own_training.py" in said


def test_a_subclass_that_overrides_score_moves_is_heard_in_training_and_after_saving(tmp_path):
    run = train(tiny(network="own_training:LastMove"), tmp_path / "run", quiet=True)
    assert float(metrics(run)[-1]["train/entropy_loss"]) == pytest.approx(0, abs=1e-3)
    save_model(own_training.LastMove(width=64), saved := tmp_path / "saved.safetensors")
    game = after(4)
    for model in (run, saved):
        agent = silvergold_agents.load(model, network="own_training:LastMove")
        assert agent.act(game.observe(game.to_move)[None], game.action_mask()[None]) == max(game.legal_actions())
