import minari
import numpy as np
import pytest
from typer.testing import CliRunner

import silvergold_agents
from silvergold_app.cli import app


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "store"))
    return tmp_path / "store"


def record(*arguments):
    return CliRunner().invoke(app, ["dataset", *arguments], catch_exceptions=False).stdout


def test_each_episode_holds_the_agents_moves_and_replays_in_the_recovered_environment(tmp_path):
    (tmp_path / "mine.yaml").write_text("land: 60")
    said = record("heuristic", "--games=3", "--players=3", "--reward=score", f"--rules={tmp_path / 'mine.yaml'}")
    (tmp_path / "mine.yaml").unlink()
    dataset = minari.load_dataset("silvergold/heuristic-v0")
    assert dataset.total_episodes == 3 and '"silvergold/heuristic-v0"' in said
    env = dataset.recover_environment()
    agent = silvergold_agents.load("heuristic", 3, env.unwrapped.rules)
    for episode, about in zip(dataset, dataset.storage.get_episode_metadata(range(3)), strict=True):
        planes, masks = (episode.observations[key] for key in ("observation", "action_mask"))
        np.testing.assert_array_equal(agent.act(planes[:-1], masks[:-1]), episode.actions)
        np.testing.assert_array_equal(env.reset(seed=int(about["seed"]))[0]["observation"], planes[0])
        seen, rewards, ends, *_ = zip(*map(env.step, episode.actions), strict=True)
        np.testing.assert_array_equal([each["action_mask"] for each in seen], masks[1:])
        assert (list(rewards), list(ends)) == (episode.rewards.tolist(), episode.terminations.tolist())


def test_a_dataset_is_never_replaced():
    record("greedy", "--games=1")
    assert "silvergold/greedy-v1" in record("greedy", "--games=2")
    with pytest.raises(ValueError, match="exists already"):
        record("greedy", "--name=silvergold/greedy-v0")
    assert minari.load_dataset("silvergold/greedy-v0").total_episodes == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gredy"], "did you mean 'greedy'"),
        (["greedy", "--opponent=gredy"], "did you mean 'greedy'"),
        (["greedy", "--games=0"], "--games must be"),
        (["greedy", "--name=../mine-v0"], "looks like silvergold/mine-v0"),
        (["greedy", "--name=mine"], "looks like silvergold/mine-v0"),
        (["optimal", "--players=1"], "states"),
    ],
)
def test_a_mistake_names_its_cause_and_leaves_no_dataset(arguments, cause, store):
    with pytest.raises(ValueError, match=cause):
        record(*arguments)
    assert not list(store.glob("*/*-v0")) + list(store.glob("*-v0"))
