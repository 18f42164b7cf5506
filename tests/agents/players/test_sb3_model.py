import random

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import spaces, wrappers
from sb3_contrib import QRDQN, MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecNormalize

import silvergold_agents
import silvergold_env as sg
from released import FOLDER, recording, turns
from silvergold_agents import from_sb3
from silvergold_agents.arena import play_match
from silvergold_env.sb3 import SilverGoldVecEnv

OBSERVATIONS, MASKS = turns(2, "standard")
SMALL = {"policy_kwargs": {"net_arch": [8]}, "seed": 0, "device": "cpu"}
SHORT = {"n_steps": 4, "batch_size": 4, "n_epochs": 1}


def transformed(change, high):
    space = spaces.Box(np.zeros_like(high), high, dtype=high.dtype)
    return wrappers.TransformObservation(gymnasium.make("SilverGold-v0"), change, space)


def test_a_model_and_its_zip_play_as_predict_does_and_enter_the_arena(tmp_path):
    model = MaskablePPO("MlpPolicy", SilverGoldVecEnv(2), **SMALL, **SHORT).learn(8)
    model.save(tmp_path / "mine")
    expected = model.predict(OBSERVATIONS, action_masks=MASKS, deterministic=True)[0].tolist()
    names = [f"sb3:{tmp_path}/mine.zip", f"sb3:{tmp_path}/mine"]
    for agent in (from_sb3(model), from_sb3(model.policy), *map(silvergold_agents.load, names)):
        assert agent.act(OBSERVATIONS, MASKS).tolist() == expected
    by_object, by_name = (play_match([entrant, "random"], 4).tables[0].scores for entrant in (model, names[0]))
    assert by_object.tolist() == by_name.tolist()


@pytest.mark.parametrize("name", ["sb3-settings", "sb3-network"])
def test_a_zip_of_the_first_release_plays_and_reseeds_nothing(name):
    def states():
        return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()  # noqa: NPY002

    before = states()
    agent = silvergold_agents.load(f"sb3:{FOLDER / name}.zip", 2, "choose")
    assert states() == before
    assert agent.act(*turns(2, "choose")).tolist() == recording("sb3")[name]


@pytest.mark.parametrize("algorithm", [PPO, DQN, QRDQN])
def test_a_model_without_masks_plays_its_best_allowed_move(algorithm):
    options = {"n_steps": 64} if algorithm is PPO else {"buffer_size": 8}
    kwargs = {"net_arch": [8]} | ({"n_quantiles": 3} if algorithm is QRDQN else {})
    model = algorithm("MlpPolicy", SilverGoldVecEnv(1), policy_kwargs=kwargs, **options)
    favourites, agent = model.predict(OBSERVATIONS, deterministic=True)[0], from_sb3(model)
    assert MASKS[range(3), agent.act(OBSERVATIONS, MASKS)].all()
    widened = MASKS.copy()
    widened[range(3), favourites] = 1
    assert agent.act(OBSERVATIONS, widened).tolist() == favourites.tolist()


@pytest.mark.parametrize(
    "change", [np.ravel, lambda planes: planes.transpose(1, 2, 0).astype(np.float32)], ids=["flat", "channels last"]
)
def test_rearranged_planes_are_recognised(change):
    model = MaskablePPO("MlpPolicy", transformed(change, change(sg.observation_space(2).high)), **SMALL, **SHORT)
    expected = model.predict(np.stack(list(map(change, OBSERVATIONS))), action_masks=MASKS, deterministic=True)[0]
    assert from_sb3(model).act(OBSERVATIONS, MASKS).tolist() == expected.tolist()


def test_the_mask_may_be_in_the_observation():
    model = MaskablePPO("MultiInputPolicy", gymnasium.make("SilverGold-v0", mask_in_observation=True), **SMALL, **SHORT)
    expected = model.predict(
        {"observation": OBSERVATIONS, "action_mask": MASKS}, action_masks=MASKS, deterministic=True
    )
    assert from_sb3(model).act(OBSERVATIONS, MASKS).tolist() == expected[0].tolist()


def test_a_models_normalisation_is_applied_and_its_zip_without_it_is_refused(tmp_path):
    env = VecNormalize(SilverGoldVecEnv(2))
    model = MaskablePPO("MlpPolicy", env, **SMALL, **SHORT).learn(8)
    expected, raw = (
        model.predict(planes, action_masks=MASKS, deterministic=True)[0].tolist()
        for planes in (env.normalize_obs(OBSERVATIONS), OBSERVATIONS)
    )
    assert from_sb3(model).act(OBSERVATIONS, MASKS).tolist() == expected != raw
    model.save(tmp_path / "mine")
    with pytest.raises(ValueError, match="normalised observations"):
        silvergold_agents.load(f"sb3:{tmp_path}/mine")


def test_what_cannot_be_an_agent_is_refused_with_the_cause():
    high = sg.observation_space(2).high
    scaled = transformed(lambda planes: planes / high, np.ones(high.shape, np.float32))
    recurrent = RecurrentPPO("MlpLstmPolicy", SilverGoldVecEnv(1), policy_kwargs={"lstm_hidden_size": 4}, **SHORT)
    for model, cause in [
        (PPO("MlpPolicy", scaled, **SMALL, **SHORT), r"a Box of shape \(27, 8, 8\), and not this game's planes"),
        (PPO("MlpPolicy", "CartPole-v1", **SMALL, **SHORT), "its actions are Discrete"),
        (recurrent, "no memory"),
        ("model.zip", "takes a Stable-Baselines3 model"),
    ]:
        with pytest.raises(ValueError, match=cause):
            from_sb3(model)
    with pytest.raises(ValueError, match="call from_sb3"):
        silvergold_agents.load(recurrent)


@pytest.mark.parametrize(
    ("name", "players", "cause"),
    [
        (f"{FOLDER}/sb3-network.zip", 2, "name it as sb3:.*can run any code"),
        (f"{FOLDER}/sb3-network", 2, "name it as sb3:"),
        (f"sb3:{FOLDER}/sb3-network.zip", 3, "trained with 2 player"),
        (f"sb3:{FOLDER}/sb3.json", 2, "not a zip"),
        (f"sb3:{FOLDER}/missing", 2, "cannot read it"),
    ],
    ids=["bare", "bare without suffix", "other players", "no zip", "missing"],
)
def test_a_wrong_name_of_a_zip_is_explained(name, players, cause):
    with pytest.raises(ValueError, match=cause):
        silvergold_agents.load(name, players)


def test_a_frame_stack_is_refused_with_its_shape():
    stacked = gymnasium.wrappers.FrameStackObservation(gymnasium.make("SilverGold-v0"), 2)
    with pytest.raises(ValueError, match=r"are a Box of shape \(2, \d+, 8, 8\), and not"):
        from_sb3(MaskablePPO("MlpPolicy", stacked, **SMALL, **SHORT))
