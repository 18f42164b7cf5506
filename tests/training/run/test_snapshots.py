import numpy as np
import pytest

import silvergold_agents
from own_training import tiny
from runs import metrics
from silvergold_agents.registry import model_of
from silvergold_training import Config, save_model, train
from silvergold_training.run.folder import RunFolder
from silvergold_training.run.snapshots import Snapshots


def test_each_evaluation_leaves_an_agent_and_a_run_can_be_made_longer(tmp_path):
    def save(progress):
        progress.save(tmp_path / "whole.safetensors")
        save_model(progress.network, tmp_path / "network.safetensors")

    run = train(config := tiny(**{"ppo.schedule": "linear"}), tmp_path / "run", quiet=True, callback=save)
    snapshots, before, model = RunFolder(run).snapshots, metrics(run), (run / "model.safetensors").read_bytes()
    assert snapshots.steps == [0, 320, 640]
    assert snapshots.path(640).read_bytes() == model == (tmp_path / "whole.safetensors").read_bytes()
    assert model_of(tmp_path / "network.safetensors").objective == config.objective
    silvergold_agents.load(f"{snapshots.path(320)}+search:4")

    with pytest.raises(ValueError, match="has 640 steps, and can only be made longer"):
        train({"steps": 320}, run, resume=True)
    train({"steps": 1280}, run, resume=True, quiet=True)
    assert metrics(run)[: len(before)] == before and snapshots.path(640).read_bytes() == model
    assert snapshots.steps == [0, 320, 640, 960, 1280] and Config.load(run / "config.yaml").steps == 1280
    assert float(metrics(run)[len(before)]["train/learning_rate"]) == pytest.approx(config.ppo.learning_rate / 2)

    (snapshots.folder / "mine.safetensors").write_bytes(model)
    train(tiny(steps=160), run, overwrite=True, quiet=True)
    assert {path.stem for path in snapshots.folder.iterdir()} == {"0", "160", "mine"}


class Empty:
    def save(self, path):
        path.touch()


def test_the_snapshots_are_bounded_and_stay_spread_over_the_whole_run(tmp_path):
    snapshots = Snapshots(tmp_path)
    for steps in range(300):
        snapshots.add(Empty(), steps, most=10)
        kept = snapshots.steps
        assert len(kept) == min(steps + 1, 10) and (kept[0], kept[-1]) == (0, steps)
        assert np.diff(kept).max(initial=0) <= max(2 * steps / 9, 1) + 1
