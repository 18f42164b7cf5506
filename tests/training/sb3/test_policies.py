import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

import silvergold_agents
from released import turns
from silvergold_env.sb3 import SilverGoldVecEnv
from silvergold_training import IslandPolicy, PlacementPolicy

pytestmark = pytest.mark.parametrize("policy", [IslandPolicy, PlacementPolicy])


def small(policy, envs=None, **options):
    return MaskablePPO(policy, envs or SilverGoldVecEnv(4), n_steps=16, batch_size=64, n_epochs=1, seed=0, **options)


def test_it_plays_alike_as_an_object_a_zip_and_a_model_file(policy, tmp_path):
    model = small(policy, policy_kwargs={"settings": {"width": 64}}).learn(64)
    model.save(tmp_path / "model.zip")
    model.policy.export(tmp_path / "model.safetensors")
    observations, masks = turns(2, "standard")
    expected = model.predict(observations, action_masks=masks, deterministic=True)[0].tolist()
    assert MaskablePPO.load(tmp_path / "model.zip").predict(observations, deterministic=True)[0].tolist() == expected
    for name in (tmp_path / "model.safetensors", f"sb3:{tmp_path / 'model.zip'}"):
        assert silvergold_agents.load(name).act(observations, masks).tolist() == expected


def test_normalised_observations_are_refused_and_normalised_rewards_are_not(policy):
    with pytest.raises(ValueError, match="With VecNormalize, pass norm_obs=False"):
        small(policy, VecNormalize(SilverGoldVecEnv(4))).learn(64)
    assert small(policy, VecNormalize(SilverGoldVecEnv(4), norm_obs=False)).learn(64).num_timesteps == 64


def test_without_masking_the_ratios_of_the_first_minibatch_are_1(policy):
    model = small(policy, SilverGoldVecEnv(4, illegal_move="raise")).learn(64, use_masking=False)
    assert model.logger.name_to_value["train/approx_kl"] == pytest.approx(0, abs=1e-6)


def test_what_it_cannot_do_is_named(policy):
    with pytest.raises(ValueError, match=r"takes no net_arch.*'settings'"):
        small(policy, policy_kwargs={"net_arch": [64]})
    with pytest.raises(ValueError, match=r"train it with sb3_contrib\.MaskablePPO"):
        PPO(policy, SilverGoldVecEnv(4))
