"""The libraries' wrappers give on the native vector views what they give on the libraries' own vectors."""

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector
from stable_baselines3.common import vec_env
from stable_baselines3.common.monitor import Monitor

import silvergold_env as sg
from contestants import First
from silvergold_env.sb3 import SilverGoldVecEnv

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
# With one island and one kind of card every deal is the same, so the actions alone decide how a game goes.
RULES = sg.Rules(
    deck={"L3": 24}, goals={"star": 1, "moon": 2}, islands=["a....~~~/....b~~~/..b..~~~" + "/~~~~~~~~" * 5]
)
OPTIONS = {"rules": RULES, "opponent": First(), "seat": 1, "reward": "score", "illegal_move": "raise"}
GAMES, STEPS = 3, 25
UNCOMPARED = ("t", "_score", "_share")  # a time, and the marks of final results


def assert_same(ours, theirs):
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        for key in theirs.keys() - UNCOMPARED:
            assert_same(ours[key], theirs[key])
    elif isinstance(theirs, list | tuple) or getattr(theirs, "dtype", None) == np.dtype(object):
        for one, other in zip(ours, theirs, strict=True):
            assert_same(one, other)
    elif theirs is None:
        assert ours is None
    else:
        np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-6, strict=False)


def legal(masks, rng):
    return np.array([rng.choice(np.flatnonzero(mask)) for mask in masks])


def both_vectors(mode=AutoresetMode.NEXT_STEP, **options):
    native = gymnasium.make_vec("SilverGold-v0", GAMES, autoreset_mode=mode, **OPTIONS, **options)
    return native, gymnasium.make_vec("SilverGold-v0", GAMES, "sync", {"autoreset_mode": mode}, **OPTIONS, **options)


def play_both(native, synchronous):
    assert (native.observation_space, native.metadata) == (synchronous.observation_space, synchronous.metadata)
    assert_same(native.reset(seed=0), synchronous.reset(seed=0))
    rng, ends = np.random.default_rng(0), 0
    for _ in range(STEPS):
        masks = [envs.unwrapped.call("action_masks") for envs in (native, synchronous)]
        assert_same(*masks)
        actions = legal(masks[0], rng)
        assert_same(ours := native.step(actions), synchronous.step(actions))
        ends += (over := ours[2] | ours[3]).sum()
        if over.any() and native.metadata["autoreset_mode"] is AutoresetMode.DISABLED:
            (seen, infos), theirs = (envs.reset(options={"reset_mask": over}) for envs in (native, synchronous))
            assert_same([seen, infos["_seat"]], [theirs[0], theirs[1]["_seat"]])
    assert ends > GAMES


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("mask_in_observation", [False, True])
@pytest.mark.parametrize("limit", [{}, {"max_episode_steps": 3}], ids=["whole", "truncated"])
def test_each_autoreset_mode_is_that_of_the_synchronous_vector(mode, mask_in_observation, limit):
    play_both(*both_vectors(mode, mask_in_observation=mask_in_observation, **limit))


def as_floats(envs):
    return vector.DtypeObservation(envs, np.float32)


VECTOR_WRAPPERS = {
    "RecordEpisodeStatistics": vector.RecordEpisodeStatistics,
    "FlattenObservation": vector.FlattenObservation,
    "ReshapeObservation": lambda envs: vector.ReshapeObservation(envs, (27, 64)),
    "DtypeObservation": as_floats,
    "RescaleObservation": lambda envs: vector.RescaleObservation(as_floats(envs), np.float32(0), np.float32(1)),
    "NormalizeObservation": vector.NormalizeObservation,
    "TransformObservation": lambda envs: vector.TransformObservation(envs, np.sign),
    "VectorizeTransformObservation": lambda envs: vector.VectorizeTransformObservation(
        envs, wrappers.FlattenObservation
    ),
    "TransformAction": lambda envs: vector.TransformAction(envs, np.int16),
    "VectorizeTransformAction": lambda envs: vector.VectorizeTransformAction(
        envs, wrappers.TransformAction, func=int, action_space=None
    ),
    "TransformReward": lambda envs: vector.TransformReward(envs, np.sign),
    "VectorizeTransformReward": lambda envs: vector.VectorizeTransformReward(envs, wrappers.ClipReward, max_reward=1),
    "ClipReward": lambda envs: vector.ClipReward(envs, -1, 1),
    "NormalizeReward": vector.NormalizeReward,
}


@pytest.mark.parametrize("wrap", VECTOR_WRAPPERS.values(), ids=VECTOR_WRAPPERS)
def test_a_vector_wrapper_of_gymnasium(wrap):
    play_both(*map(wrap, both_vectors()))


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.DISABLED])
@pytest.mark.parametrize(
    "wrap", [vector.FlattenObservation, lambda envs: vector.FilterObservation(envs, ["action_mask"])]
)
def test_a_vector_wrapper_with_the_mask_in_the_observation(wrap, mode):
    play_both(*map(wrap, both_vectors(mode, mask_in_observation=True)))


def test_attributes_are_read_and_set_as_in_the_synchronous_vector():
    for envs in both_vectors(render_mode="ansi", disable_env_checker=True):
        envs.reset(seed=0)
        envs.set_attr("level", [2] * GAMES)
        envs.call("set_opponent", "random")
        assert envs.get_attr("level") == envs.get_attr("players") == (2,) * GAMES
        assert envs.get_attr("action_space") == (envs.single_action_space,) * GAMES
        assert [game.to_move for game in envs.get_attr("game")] == [1] * GAMES
        assert envs.call("render") == envs.render()
        with pytest.raises(AttributeError):
            envs.get_attr("gravity")
    with pytest.raises(ValueError, match="for all of them"):
        both_vectors()[0].set_attr("level", [1, 2, 3])


SINGLE_WRAPPERS = {
    "Autoreset": wrappers.Autoreset,
    "TimeLimit": lambda env: wrappers.TimeLimit(env, 2),
    "RecordEpisodeStatistics": wrappers.RecordEpisodeStatistics,
    "FlattenObservation": wrappers.FlattenObservation,
    "ReshapeObservation": lambda env: wrappers.ReshapeObservation(env, (27, 64)),
    "RescaleObservation": lambda env: wrappers.RescaleObservation(
        wrappers.DtypeObservation(env, np.float32), np.float32(0), np.float32(1)
    ),
    "NormalizeObservation": wrappers.NormalizeObservation,
    "FrameStackObservation": lambda env: wrappers.FrameStackObservation(env, 2),
    "DelayObservation": lambda env: wrappers.DelayObservation(env, 1),
    "TimeAwareObservation": lambda env: wrappers.TimeAwareObservation(wrappers.TimeLimit(env, 50), flatten=False),
    "AddRenderObservation": wrappers.AddRenderObservation,
    "GrayscaleObservation": lambda env: wrappers.GrayscaleObservation(wrappers.AddRenderObservation(env)),
    "RenderCollection": wrappers.RenderCollection,
    "AddWhiteNoise": lambda env: wrappers.AddRenderObservation(wrappers.AddWhiteNoise(env, 0.01)),
    "ObstructView": lambda env: wrappers.AddRenderObservation(wrappers.ObstructView(env, 0.01, 32)),
    "TransformAction": lambda env: wrappers.TransformAction(env, int, None),
    "TransformObservation": lambda env: wrappers.TransformObservation(env, np.sign, None),
    "TransformReward": lambda env: wrappers.TransformReward(env, np.sign),
    "ClipReward": lambda env: wrappers.ClipReward(env, -1, 1),
    "NormalizeReward": wrappers.NormalizeReward,
    "Monitor": lambda env: Monitor(env, info_keywords=("score", "share")),
}


@pytest.mark.parametrize("wrap", SINGLE_WRAPPERS.values(), ids=SINGLE_WRAPPERS)
def test_a_masked_game_plays_to_its_end_under_a_wrapper_of_one_environment(wrap):
    env, rng = wrap(gymnasium.make("SilverGold-v0", render_mode="rgb_array", **OPTIONS)), np.random.default_rng(0)
    (observation, info), over = env.reset(seed=0), False
    while not over:
        assert observation in env.observation_space
        assert (info["action_mask"] == env.get_wrapper_attr("action_masks")()).all()
        observation, _, terminated, truncated, info = env.step(legal([info["action_mask"]], rng)[0])
        over = terminated or truncated
    assert info["score"] == env.unwrapped.game.scores()[1]


SB3_WRAPPERS = {
    "none": (False, lambda envs: envs),
    "VecMonitor": (False, lambda envs: vec_env.VecMonitor(envs, info_keywords=("share",))),
    "VecNormalize": (False, vec_env.VecNormalize),
    "VecCheckNan": (False, lambda envs: vec_env.VecCheckNan(envs, raise_exception=True)),
    "VecFrameStack": (False, lambda envs: vec_env.VecFrameStack(envs, 2, channels_order="first")),
    "VecFrameStack of a Dict": (True, lambda envs: vec_env.VecFrameStack(envs, 2)),
    "VecNormalize of a Dict": (True, lambda envs: vec_env.VecNormalize(envs, norm_obs_keys=["observation"])),
    "VecExtractDictObs": (True, lambda envs: vec_env.VecExtractDictObs(envs, "observation")),
}


@pytest.mark.parametrize(("mask_in_observation", "wrap"), SB3_WRAPPERS.values(), ids=SB3_WRAPPERS)
def test_a_wrapper_of_stable_baselines3(mask_in_observation, wrap):
    options = OPTIONS | {"mask_in_observation": mask_in_observation}
    native = wrap(SilverGoldVecEnv(GAMES, **options))
    dummy = wrap(vec_env.DummyVecEnv([lambda: Monitor(gymnasium.make("SilverGold-v0", **options))] * GAMES))
    assert (native.observation_space, native.unwrapped.metadata) == (dummy.observation_space, dummy.unwrapped.metadata)
    assert native.env_is_wrapped(Monitor) == dummy.env_is_wrapped(Monitor)
    assert_same(native.reset(), dummy.reset())
    rng, ends = np.random.default_rng(0), 0
    for _ in range(STEPS):
        assert_same(masks := native.env_method("action_masks"), dummy.env_method("action_masks"))
        actions = legal(masks, rng)
        ours, theirs = native.step(actions), dummy.step(actions)
        for row in ours[2].nonzero()[0]:  # ours is the new game's mask, which goes with the observation
            theirs[3][row]["action_mask"], ends = dummy.unwrapped.reset_infos[row]["action_mask"], ends + 1
        assert_same(ours, theirs)
    assert ends > GAMES
