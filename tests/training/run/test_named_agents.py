"""A run resolves the agents that it names once, and keeps the things themselves."""

import shutil
from pathlib import Path

import pytest

from own_training import tiny
from runs import metrics, outcome
from silvergold_agents import registry
from silvergold_env.io import files
from silvergold_training import Config, train

FORMATS = Path(__file__).parents[2] / "formats"


def stop(progress):
    return False


def test_a_run_stores_versions_and_its_rules_and_logs_under_the_names_as_typed(tmp_path, monkeypatch):
    config = tiny(opponent="Greedy", rules="tight")
    through = train(config, tmp_path / "through", quiet=True)
    stored = files.read_yaml(through / "config.yaml")
    assert stored["opponent"] == "greedy-v0" and stored["rules"]["land"] == "52"
    assert stored["evaluation"]["opponents"] == {"greedy": "greedy-v0", "heuristic": "heuristic-v0"}
    assert metrics(through)[-1]["share/heuristic"]

    run = train(config, tmp_path / "run", quiet=True, callback=stop)
    monkeypatch.setitem(registry._NEWEST, "greedy", "random-v0")  # as if an upgrade had brought another
    with pytest.raises(ValueError, match="the run has opponent greedy-v0, not random-v0"):
        train(config, run, resume=True)
    assert outcome(train(out=run, resume=True, quiet=True)) == outcome(through)


def test_a_run_resumes_from_another_folder_after_the_files_that_it_named_have_changed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(FORMATS / "run-1" / "model.safetensors", name := "other.safetensors")
    config = tiny(opponent=name, start_from=name, **{"evaluation.opponents": name})
    through = outcome(train(config, "through", quiet=True))

    def overwrite(progress):
        shutil.copy(FORMATS / "island-run-1" / "model.safetensors", name)
        return progress.steps < 320

    moved = train(config, "run", quiet=True, callback=overwrite).rename(tmp_path / "moved")
    monkeypatch.chdir(tmp_path / "through")
    assert outcome(train(out=moved, resume=True, quiet=True)) == through
    assert outcome(train(moved / "config.yaml", tmp_path / "again", quiet=True)) == through

    (copy,) = (moved / "agents").iterdir()
    shutil.copy(tmp_path / name, copy)
    with pytest.raises(ValueError, match="it has changed since the run began"):
        train(out=moved, resume=True)


def test_a_run_of_format_1_needs_its_start_no_more_and_keeps_its_opponent_from_then_on(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = Path(shutil.copytree(FORMATS / "run-1", "run"))
    shutil.copy(FORMATS / "island-run-1" / "model.safetensors", "other.safetensors")
    text = (run / "config.yaml").read_text().replace("start_from: null", "start_from: gone")
    (run / "config.yaml").write_text(text.replace("opponents: greedy", "opponents: other.safetensors"))
    train(out=run, resume=True, quiet=True)
    Path("other.safetensors").unlink()
    train({"steps": 120}, run, resume=True, quiet=True)
    assert metrics(run)[-1]["share/other.safetensors"] and Config.load(run / "config.yaml").ppo.schedule == "linear"
