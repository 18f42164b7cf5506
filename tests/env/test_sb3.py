import copy
import shutil
import warnings
from importlib import resources

import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from sb3_contrib.common.wrappers import ActionMasker
from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import SubprocVecEnv, VecCheckNan, VecNormalize

import silvergold_env as sg
from contestants import First
from silvergold_env.sb3 import SilverGoldVecEnv

STRICT = {"illegal_move": "raise"}


def test_its_checker_passes_with_only_the_warnings_about_images():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warnings.simplefilter("ignore", sg.ForfeitWarning)
        check_env(gymnasium.make("SilverGold-v0"))
    assert [str(warning.message) for warning in caught if "image" not in str(warning.message)] == []


def test_it_plays_the_games_of_the_gymnasium_vector_and_reports_episodes():
    envs = SilverGoldVecEnv(5, reward="score", opponent="random", seed=3)
    other = gymnasium.make_vec("SilverGold-v0", 5, reward="score", opponent="random", autoreset_mode="SameStep")
    np.testing.assert_equal(envs.reset(), other.reset(seed=3)[0])
    lengths, stored, ends = np.zeros(5), [], 0
    for _ in range(60):
        actions = get_action_masks(envs).argmax(axis=1)
        observations, rewards, dones, infos = step = envs.step(actions)
        *expected, _, their_infos = other.step(actions)
        np.testing.assert_equal([observations, rewards, dones], expected)
        np.testing.assert_equal(np.stack([info["action_mask"] for info in infos]), their_infos["action_mask"])
        stored.append((step, copy.deepcopy(step)))
        lengths += 1
        assert ["episode" in info for info in infos] == dones.tolist()
        for row in dones.nonzero()[0]:
            np.testing.assert_equal(infos[row]["terminal_observation"], their_infos["final_obs"][row])
            assert (infos[row]["episode"]["r"], infos[row]["episode"]["l"]) == (infos[row]["score"] + 52, lengths[row])
            lengths[row], ends = 0, ends + 1
    assert ends >= 10
    for kept, copied in stored:
        np.testing.assert_equal(kept, copied)


def test_a_seed_and_options_are_used_at_the_next_reset_only():
    envs, game = SilverGoldVecEnv(3, seed=0), sg.Game(seed=1)
    first = envs.reset()
    assert (envs.reset() != first).any()
    envs.seed(0)
    assert (envs.reset() == first).all()
    envs.set_options({"game": game})
    assert (envs.reset() == game.observe(0)).all()
    assert (envs.reset() != game.observe(0)).any()


def test_methods_and_attributes_answer_for_each_game():
    envs, opponent = SilverGoldVecEnv(3, render_mode="rgb_array", seat=0), First()
    envs.reset()
    assert envs.has_attr("action_masks")
    assert not envs.has_attr("gravity")
    assert envs.get_attr("render_mode", [0, 2]) == ["rgb_array"] * 2
    assert (envs.env_method("action_masks", indices=1)[0] == envs.env_method("game")[1].action_mask()).all()
    assert envs.render().shape[2] == 3
    envs.env_method("set_opponent", opponent)
    envs.step(envs.action_masks().argmax(axis=1))
    assert opponent.asked == [3]
    with pytest.raises(ValueError, match="for all of them"):
        envs.env_method("set_opponent", "random", indices=0)


def test_a_learner_that_ignores_the_masks_is_not_scored_on_forfeits():
    with pytest.raises(ValueError, match=r"(?s)game 0: .*MaskablePPO"):
        PPO("MlpPolicy", SilverGoldVecEnv(1, seed=0), policy_kwargs={"net_arch": []}, seed=0, device="cpu").learn(8)
    (envs := SilverGoldVecEnv(1, illegal_move="forfeit")).reset()
    with pytest.warns(sg.ForfeitWarning):
        assert envs.step(envs.action_masks().argmin(axis=1))[1] == -1


@pytest.mark.parametrize("mode", ["sb3", "vector_entry_point", "sync"])
def test_set_attr_applies_an_option_or_refuses_it(mode):
    envs = SilverGoldVecEnv(2, seat=0) if mode == "sb3" else gymnasium.make_vec("SilverGold-v0", 2, mode, seat=0)
    call, opponent = envs.env_method if mode == "sb3" else envs.call, First()
    envs.reset()
    envs.set_attr("opponent", opponent)
    envs.step(np.argmax(call("action_masks"), axis=1))
    assert sum(opponent.asked) == 2 and list(envs.get_attr("opponent")) == [opponent] * 2
    if mode != "sync":  # where Gymnasium's wrappers refuse it
        envs.set_attr("render_mode", "ansi")
        assert isinstance(call("render")[0], str)
    fixed = {"rules": "collect", "players": 3, "reward": "score", "seat": 1, "illegal_move": "raise", "threads": 1}
    for name, value in (fixed | {"mask_in_observation": True}).items():
        with pytest.raises(ValueError, match=f"{name} is fixed"):
            envs.set_attr(name, value)
    assert [envs.get_attr(name)[0] for name in ("rules", "players", "seat")] == [sg.Rules(), 2, 0]


def test_a_seed_gives_the_same_games_after_the_opponents_file_is_overwritten(tmp_path):
    def first_turns(envs):
        envs.seed(0)
        return envs.reset().tolist()

    weights = resources.files("silvergold_agents") / "weights"
    shutil.copy(weights / "ppo-v0.safetensors", file := tmp_path / "opponent.safetensors")
    before = first_turns(envs := SilverGoldVecEnv(8, opponent=file, seat=1))
    shutil.copy(weights / "planes-v0.safetensors", file)
    assert first_turns(envs) == before != first_turns(SilverGoldVecEnv(8, opponent=file, seat=1))


def test_each_game_can_start_from_a_position_of_its_own():
    envs, games = SilverGoldVecEnv(3, seat=0), [sg.Game(seed=seed) for seed in range(2)]
    envs.set_options([{"game": games[0]}, {}, {"game": games[1]}])
    np.testing.assert_equal(envs.reset()[[0, 2]], [game.observe(0) for game in games])
    assert envs.get_attr("game", 2)[0].to_dict() == games[1].to_dict()


def test_a_model_as_an_opponent_is_told_how_to_become_one():
    model = MaskablePPO("MlpPolicy", SilverGoldVecEnv(1), n_steps=64, policy_kwargs={"net_arch": []}, device="cpu")
    for opponent in (model, [model.policy]):
        with pytest.raises(ValueError, match=r"silvergold_agents.from_sb3\(model\)"):
            gymnasium.make("SilverGold-v0", opponent=opponent)


def wrapped():
    return VecCheckNan(VecNormalize(SilverGoldVecEnv(4, **STRICT), norm_obs=False), raise_exception=True)


def in_subprocesses():
    start = {"start_method": "spawn"}
    name = "silvergold_env:SilverGold-v0"
    return make_vec_env(name, 1, env_kwargs=STRICT, vec_env_cls=SubprocVecEnv, vec_env_kwargs=start)


@pytest.mark.parametrize("make", [wrapped, in_subprocesses, lambda: gymnasium.make("SilverGold-v0", **STRICT)])
def test_masks_reach_training_and_evaluation(make):
    envs = make()
    options = {"n_steps": 32, "batch_size": 32, "n_epochs": 1, "policy_kwargs": {"net_arch": [8]}}
    model = MaskablePPO("MlpPolicy", envs, seed=0, device="cpu", **options).learn(32)
    rewards, lengths = evaluate_policy(model, model.get_env(), n_eval_episodes=4, return_episode_rewards=True)
    envs.close()
    assert len(model.ep_info_buffer) > 0
    assert set(rewards) <= {-1, 0, 1}
    assert min(lengths) > 10


def test_masks_reach_the_evaluation_callback_and_pass_an_action_masker():
    env = ActionMasker(gymnasium.make("SilverGold-v0", **STRICT), lambda env: env.unwrapped.action_masks())
    callback = MaskableEvalCallback(SilverGoldVecEnv(2, **STRICT), n_eval_episodes=2, eval_freq=32, verbose=0)
    options = {"n_steps": 32, "batch_size": 32, "n_epochs": 1, "policy_kwargs": {"net_arch": []}}
    with pytest.warns(UserWarning, match="not of the same type"):
        MaskablePPO("MlpPolicy", env, seed=0, device="cpu", **options).learn(32, callback)
    assert -1 <= callback.last_mean_reward <= 1
