"""Wrappers that need packages of their own. Each test is skipped without its package."""

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import wrappers
from stable_baselines3.common.vec_env import VecVideoRecorder

from silvergold_env.sb3 import SilverGoldVecEnv

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
OPTIONS = {"opponent": "random", "illegal_move": "raise", "render_mode": "rgb_array"}
both_views = pytest.mark.parametrize("module", [wrappers, wrappers.vector], ids=["single", "vector"])


def make(module):
    if module is wrappers:
        return gymnasium.make("SilverGold-v0", **OPTIONS)
    return gymnasium.make_vec("SilverGold-v0", 2, **OPTIONS)


def play_a_game(env):
    info, over = env.reset(seed=0)[1], False
    while not over:
        observation, _, terminated, _, info = env.step(info["action_mask"].argmax(-1))
        over = np.asarray(terminated).any()
    return observation, info


@both_views
@pytest.mark.parametrize("name", ["NumpyToTorch", "ArrayConversion"])
def test_tensors_come_and_go(module, name):
    pytest.importorskip("array_api_compat")
    observation, info = play_a_game(getattr(module, name)(make(module), *[np, torch] * (name == "ArrayConversion")))
    assert isinstance(observation, torch.Tensor) and isinstance(info["action_mask"], torch.Tensor)
    assert (observation.numpy() == play_a_game(make(module))[0]).all()


@both_views
def test_a_video_is_recorded(module, tmp_path):
    pytest.importorskip("moviepy")
    play_a_game(env := module.RecordVideo(make(module), str(tmp_path), video_length=3))
    env.close()
    assert next(tmp_path.glob("*.mp4")).stat().st_size > 10_000


def test_stable_baselines3_records_a_video(tmp_path):
    pytest.importorskip("moviepy")
    envs = VecVideoRecorder(SilverGoldVecEnv(2, **OPTIONS), str(tmp_path), lambda step: step == 0, 3)
    envs.reset()
    for _ in range(4):
        envs.step(np.argmax(envs.env_method("action_masks"), axis=1))
    envs.close()
    assert next(tmp_path.glob("*.mp4")).stat().st_size > 10_000


@both_views
def test_a_window_shows_the_game(module, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    pygame, _ = pytest.importorskip("pygame"), pytest.importorskip("cv2")
    (env := module.HumanRendering(make(module))).reset(seed=0)
    assert pygame.surfarray.array3d(env.window).std() > 10
    env.close()


def test_its_pictures_can_be_resized():
    pytest.importorskip("cv2")
    env = wrappers.ResizeObservation(wrappers.AddRenderObservation(make(wrappers)), (84, 84))
    assert env.reset(seed=0)[0].shape == (84, 84, 3)
