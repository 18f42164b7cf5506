import shutil
import signal
import subprocess
import sys
import time
from importlib import resources
from pathlib import Path

import minari
import numpy as np
import pytest
from typer.testing import CliRunner

import silvergold_agents
from silvergold_app.cli import app
from silvergold_training.dataset import recording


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
    assert not list(store.glob("*"))


def test_it_names_its_agents_so_that_they_hold_in_any_folder_and_release(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(resources.files("silvergold_agents") / "weights" / "ppo-v0.safetensors", "mine.safetensors")
    record("greedy", "--games=1", "--opponent=mine.safetensors")
    digest = silvergold_agents.resolve("mine.safetensors").digest
    monkeypatch.chdir(tmp_path / "store")
    dataset = minari.load_dataset("silvergold/greedy-v0")
    assert [dataset.storage.metadata[key] for key in ("algorithm_name", "opponent_digest")] == ["greedy-v0", digest]
    assert dataset.recover_environment().unwrapped.opponent == str(tmp_path / "mine.safetensors")


@pytest.mark.parametrize("name", [[], ["--name=silvergold/greedy-v0"]], ids=["default", "named"])
def test_commands_that_overlap_both_keep_their_games(name, monkeypatch):
    def overtaken(*arguments):
        monkeypatch.setattr(recording, "_game", play)
        assert not minari.list_local_datasets()
        record("greedy", "--games=1")
        return play(*arguments)

    play = recording._game
    monkeypatch.setattr(recording, "_game", overtaken)
    if name:
        with pytest.raises(ValueError, match="these games are in silvergold/greedy-v1"):
            record("greedy", "--games=2", *name)
    else:
        assert "silvergold/greedy-v1" in record("greedy", "--games=2")
    found = {name: about["total_episodes"] for name, about in minari.list_local_datasets().items()}
    assert found == {"silvergold/greedy-v0": 1, "silvergold/greedy-v1": 2}


def start(*arguments, **options):
    command = [sys.executable, "-m", "silvergold_app", "dataset", "random", "--opponent=random", *arguments]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)


@pytest.mark.skipif(sys.platform == "win32", reason="no handler runs there")
def test_a_recording_that_is_terminated_leaves_nothing(store):
    with start("--games=1000000") as process:
        while process.poll() is None and not any(file.stat().st_size > 10**6 for file in store.rglob("*.hdf5")):
            time.sleep(0.05)
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM and not list(store.iterdir())


def test_a_disk_that_fills_gives_one_message_and_leaves_nothing(store):
    resource = pytest.importorskip("resource")
    limit = resource.RLIMIT_FSIZE, (60 * 2**20,) * 2  # the first 200 games fit
    process = start("--games=5000", preexec_fn=lambda: resource.setrlimit(*limit))
    said = process.communicate()[1]
    assert (process.returncode, list(store.iterdir())) == (2, []) and "Traceback" not in said
    assert "File too large" in said and "random-v0" in said


def test_a_dataset_of_the_first_release_opens_with_its_environment(store):
    shutil.unpack_archive(Path(__file__).parents[1] / "formats" / "dataset-1.tar.xz", store, filter="data")
    dataset = minari.load_dataset("silvergold/greedy-v0")
    env, [about] = dataset.recover_environment(), dataset.storage.get_episode_metadata([0])
    env.reset(seed=about["seed"])
    seen = [env.step(action)[0]["observation"] for action in dataset[0].actions]
    np.testing.assert_array_equal(seen, dataset[0].observations["observation"][1:])


@pytest.fixture
def games(monkeypatch):
    """Five games, which are recorded both in the usual form and as `silvergold/flat-v0`."""
    monkeypatch.setattr(recording, "_GAMES_AT_ONCE", 2)
    record("greedy", "--games=5", "--reward=score")
    assert "Wrote 5 games" in record("greedy", "--games=5", "--reward=score", "--flat", "--name=silvergold/flat-v0")
    return list(minari.load_dataset("silvergold/greedy-v0"))


def before_each_move(games, key):
    return np.concatenate([game.observations[key][:-1] for game in games])


def test_the_flat_form_holds_the_same_moves(games):
    flat = minari.load_dataset("silvergold/flat-v0")
    for key in ("actions", "rewards", "terminations"):
        np.testing.assert_array_equal(
            *(np.concatenate([getattr(each, key) for each in them]) for them in (flat, games))
        )
    planes, masks = zip(*((each.observations[:-1], each.infos["action_mask"][:-1]) for each in flat), strict=True)
    np.testing.assert_array_equal(np.concatenate(planes), before_each_move(games, "observation"))
    np.testing.assert_array_equal(np.concatenate(masks), before_each_move(games, "action_mask"))
    assert [about["total_steps"] for about in flat.storage.get_episode_metadata([0, 1])] == [flat.total_steps - 1, 1]


@pytest.mark.slow
def test_d3rlpy_finds_each_game_in_the_flat_form(games):
    buffer, env = pytest.importorskip("d3rlpy").datasets.get_minari("silvergold/flat-v0")
    for found, game in zip(buffer.episodes, games, strict=True):
        np.testing.assert_array_equal(found.observations, game.observations["observation"][:-1])
        np.testing.assert_array_equal([found.actions[:, 0], found.rewards[:, 0]], [game.actions, game.rewards])
    assert env.reset()[0].shape == found.observations.shape[1:]


@pytest.mark.slow
def test_torchrl_finds_each_move_with_its_mask_in_the_flat_form(games, tmp_path, monkeypatch):
    replay = pytest.importorskip("torchrl.data.datasets").MinariExperienceReplay
    # TorchRL 0.15 ends by making an empty copy of what it has read, so that any dataset becomes zeros.
    monkeypatch.setattr("tensordict.TensorDict.memmap_like", pytest.importorskip("tensordict").TensorDict.memmap)
    buffer = replay("silvergold/flat-v0", 8, root=tmp_path / "torchrl", load_from_local_minari=True)
    steps = buffer[:]
    np.testing.assert_array_equal(steps["observation"], before_each_move(games, "observation"))
    np.testing.assert_array_equal(steps["info", "action_mask"], before_each_move(games, "action_mask"))
    np.testing.assert_array_equal(steps["action"], np.concatenate([game.actions for game in games]))
    assert steps["next", "done"].sum() == 5 and buffer.sample().shape == (8,)
