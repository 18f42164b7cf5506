import gymnasium
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import EvalCallback
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

import silvergold_agents
from own_training import OneValue
from released import turns
from silvergold_agents.model_file import ModelFile
from silvergold_agents.network import AfterstatePolicy, IslandNetwork, NTupleNetwork, PlacementNetwork
from silvergold_env import PRESETS
from silvergold_env.sb3 import SilverGoldVecEnv
from silvergold_training import IslandPolicy, PlacementPolicy, save_model

each_policy = pytest.mark.parametrize("policy", [IslandPolicy, PlacementPolicy])


def small(policy, envs=None, **options):
    return MaskablePPO(policy, envs or SilverGoldVecEnv(4), n_steps=16, batch_size=64, n_epochs=1, seed=0, **options)


@each_policy
def test_it_plays_alike_as_an_object_a_zip_and_a_model_file(policy, tmp_path):
    model = small(policy, policy_kwargs={"settings": {"width": 64}}).learn(64)
    model.save(tmp_path / "model.zip")
    model.policy.export(tmp_path / "model.safetensors")
    observations, masks = turns(2, "standard")
    expected = model.predict(observations, action_masks=masks, deterministic=True)[0].tolist()
    assert MaskablePPO.load(tmp_path / "model.zip").predict(observations, deterministic=True)[0].tolist() == expected
    for name in (tmp_path / "model.safetensors", f"sb3:{tmp_path / 'model.zip'}"):
        assert silvergold_agents.load(name).act(observations, masks).tolist() == expected


@each_policy
def test_normalised_observations_are_refused_and_normalised_rewards_are_not(policy):
    with pytest.raises(ValueError, match="With VecNormalize, pass norm_obs=False"):
        small(policy, VecNormalize(SilverGoldVecEnv(4))).learn(64)
    assert small(policy, VecNormalize(SilverGoldVecEnv(4), norm_obs=False)).learn(64).num_timesteps == 64


@each_policy
def test_without_masking_the_ratios_of_the_first_minibatch_are_1(policy):
    model = small(policy, SilverGoldVecEnv(4, illegal_move="raise")).learn(64, use_masking=False)
    assert model.logger.name_to_value["train/approx_kl"] == pytest.approx(0, abs=1e-6)


@each_policy
def test_what_it_cannot_do_is_named(policy):
    with pytest.raises(ValueError, match=r"takes no net_arch.*'settings'"):
        small(policy, policy_kwargs={"net_arch": [64]})
    with pytest.raises(ValueError, match=r"train it with sb3_contrib\.MaskablePPO"):
        PPO(policy, SilverGoldVecEnv(4))
    with pytest.raises(ValueError, match=r"no stacked frames.* not a Box of shape \(27, 8, 16\)$"):
        small(policy, VecFrameStack(SilverGoldVecEnv(4), 2))
    with pytest.raises(ValueError, match="not those of the environment"):
        small(policy, policy_kwargs={"rules": "collect"})


def trained_for(path):
    return list(ModelFile.read(path).trained_for)


@pytest.mark.parametrize("rules", ["collect", "tight"])
def test_it_is_exported_as_trained_for_the_game_of_its_environment(rules, tmp_path):
    envs = (
        SilverGoldVecEnv(4, 3, rules) if rules == "collect" else gymnasium.make("SilverGold-v0", players=3, rules=rules)
    )
    small(IslandPolicy, envs).learn(16).save(tmp_path / "model.zip")
    MaskablePPO.load(tmp_path / "model.zip").policy.export(tmp_path / "model.safetensors")
    assert trained_for(tmp_path / "model.safetensors") == [(3, PRESETS[rules])]


def test_it_is_not_exported_for_the_rules_that_it_has_left(tmp_path):
    (model := small(IslandPolicy)).set_env(SilverGoldVecEnv(4, rules="collect"))
    with pytest.raises(ValueError, match="last learned under goal_rule collect"):
        model.learn(64).policy.export(tmp_path / "model.safetensors")


@pytest.mark.parametrize("kind", [AfterstatePolicy, IslandNetwork, NTupleNetwork, PlacementNetwork])
def test_save_model_keeps_the_game_that_a_network_was_built_for(kind, tmp_path):
    save_model(kind(rules="collect", players=3), tmp_path / "model.safetensors")
    assert trained_for(tmp_path / "model.safetensors") == [(3, PRESETS["collect"])]


def test_a_value_network_that_was_given_a_setting_by_position_is_saved(tmp_path):
    class Wide(OneValue):
        def __init__(self, players, rules, width):
            super().__init__(players, rules)

    save_model(Wide(3, "standard", 8), tmp_path / "model.safetensors")
    assert list(ModelFile.read(tmp_path / "model.safetensors", "mine:Wide").weights) == ["scale"]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_minibatch_of_one_raises_before_it_spoils_the_weights_and_nan_weights_never_play():
    model = MaskablePPO(IslandPolicy, envs := SilverGoldVecEnv(5), n_steps=13, batch_size=64, n_epochs=1)
    with pytest.raises(ValueError, match="a minibatch of one"):
        model.learn(65)
    assert all(weights.isfinite().all() for weights in model.policy.parameters())
    for weights in model.policy.parameters():
        torch.nn.init.constant_(weights, torch.nan)
    with pytest.raises(ValueError, match="a logit of NaN"):
        model.predict(envs.reset())


def test_the_stock_evaluation_callback_plays_whole_games():
    callback = EvalCallback(SilverGoldVecEnv(2, reward="score"), n_eval_episodes=2, eval_freq=16, verbose=0)
    small(IslandPolicy).learn(64, callback)
    assert callback.last_mean_reward > 20  # 52 more than the score
