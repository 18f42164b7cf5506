"""The PettingZoo views."""

import copy
import pickle
import warnings

import gymnasium
import numpy as np
import pettingzoo
import pytest

import silvergold_env as sg
from tabletop import PLAYERS, after, small_rules

with warnings.catch_warnings():
    warnings.simplefilter("ignore", DeprecationWarning)  # PettingZoo's own, where pygame is installed
    from pettingzoo import test as conformance

pytestmark = pytest.mark.filterwarnings("error")
every_table = pytest.mark.parametrize("players", PLAYERS)
ILLEGAL = sg.encode_action(0, 0, 63)  # any card reaches off the board from there


def started(*args, seed=0, **options):
    env = sg.env(*args, **options)
    env.reset(seed=seed)
    return env


def play_out(env, moves=2**31):
    """Play the last legal action each turn, and return everything that `last()` gave."""
    seen = []
    for agent in env.agent_iter(moves):
        observation, reward, terminated, truncated, info = env.last()
        seen.append((agent, observation["observation"].tobytes(), reward, terminated, truncated, info))
        env.step(None if terminated else np.flatnonzero(observation["action_mask"])[-1])
    return seen


def received(seen, env):
    return [sum(turn[2] for turn in seen if turn[0] == agent) for agent in env.possible_agents]


@every_table
@pytest.mark.parametrize("rules", sg.PRESETS)
@pytest.mark.parametrize("reward", ["outcome", "score"])
def test_pettingzoo_api_test_passes_without_a_warning(players, rules, reward):
    conformance.api_test(sg.env(players, rules, reward), num_cycles=100)


@every_table
def test_pettingzoo_seed_and_render_tests_pass_without_a_warning(players, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    conformance.seed_test(lambda: sg.env(players), num_cycles=100)
    conformance.render_test(lambda render_mode: sg.env(players, render_mode=render_mode))


@every_table
def test_pettingzoo_state_and_parallel_tests_pass_with_only_the_forfeit_warning(players):
    warnings.simplefilter("ignore", sg.ForfeitWarning)  # these tests play unmasked actions
    conformance.state_test(sg.env(players), sg.parallel_env(players))
    conformance.parallel_api_test(sg.parallel_env(players), num_cycles=100)
    conformance.parallel_seed_test(lambda: sg.parallel_env(players))


@pytest.mark.parametrize("kind", ["aec", "parallel"])
def test_the_registry_makes_it_with_options(kind):
    env = pettingzoo.make(kind, "silvergold/silver_gold-v0", players=3, rules="choose")
    env.reset(seed=7)
    assert env.agents == ["player_0", "player_1", "player_2"]
    assert env.unwrapped.game.to_dict() == sg.Game(3, "choose", seed=7).to_dict()


@every_table
def test_every_seat_gets_the_final_reward_exactly_once(players):
    env = started(players)
    seen = play_out(env)
    scores, winners = env.game.scores(), env.game.winners()
    shares = np.array([(seat in winners) / len(winners) for seat in range(players)])
    expected = [scores[0] / 52] if players == 1 else (players * shares - 1) / (players - 1)
    assert received(seen, env) == pytest.approx(expected)
    last_turns = {agent: info["score"] for agent, _, _, terminated, _, info in seen if terminated}
    assert last_turns == dict(zip(env.possible_agents, scores, strict=True))
    assert not any(turn[3] for turn in seen[:-players])


@every_table
def test_score_rewards_sum_to_the_score_plus_52(players):
    env = started(players, reward="score")
    assert received(play_out(env), env) == [score + 52 for score in env.game.scores()]


@every_table
@pytest.mark.parametrize("reward", ["outcome", "score"])
def test_a_masked_loop_in_the_parallel_view_gives_the_rewards_of_the_turn_based_one(players, reward):
    env, turn_based = sg.parallel_env(players, small_rules(), reward), sg.env(players, small_rules(), reward)
    for seed in range(3):
        observations, infos = env.reset(seed=seed)
        totals = np.zeros(players)
        while env.agents:
            masks = {agent: observations[agent]["action_mask"] for agent in env.agents}
            actions = {agent: env.action_space(agent).sample(mask) for agent, mask in masks.items()}
            (mover,) = {info["active_agent"] for info in infos.values()}
            assert [agent for agent, mask in masks.items() if mask.any()] == [mover]
            actions[mover] = np.flatnonzero(masks[mover])[-1]
            observations, rewards, terminations, truncations, infos = env.step(actions)
            totals += list(rewards.values())
        assert all(terminations.values())
        assert not any(truncations.values())
        turn_based.reset(seed=seed)
        assert totals == pytest.approx(received(play_out(turn_based), turn_based))
        assert np.array_equal(observations["player_0"]["observation"], turn_based.game.observe(0))


def test_the_parallel_view_names_a_missing_action():
    env = sg.parallel_env()
    env.reset(seed=0)
    with pytest.raises(ValueError, match="none for player_0, the active agent"):
        env.step({"player_1": 0})


@every_table
@pytest.mark.parametrize("reward", ["outcome", "score"])
def test_a_forfeit_terminates_warns_once_and_leaves_the_next_game_clean(players, reward):
    env = started(players, reward=reward)
    with pytest.warns(sg.ForfeitWarning, match="reaches off the board.*mask"):
        env.step(ILLEGAL)
    seen = play_out(env)
    assert received(seen, env) == pytest.approx([-1] + [1 / (players - 1) for _ in range(players - 1)])
    assert [turn[3:5] for turn in seen] == [(True, False)] * players
    env.reset(seed=1)
    env.step(ILLEGAL)
    env.step(None)
    env.reset(seed=2)
    assert play_out(env) == play_out(started(players, reward=reward, seed=2))


@pytest.mark.parametrize(
    ("illegal_move", "action"), [("raise", ILLEGAL), ("forfeit", 2049), ("forfeit", 0.5), ("forfeit", None)]
)
def test_nothing_changes_after_a_raise(illegal_move, action):
    env = started(3, reward="score", illegal_move=illegal_move)
    play_out(env, moves=4)
    untouched = copy.deepcopy(env)
    with pytest.raises(ValueError, match="action"):
        env.step(action)
    assert play_out(env) == play_out(untouched)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_copy_in_mid_game_goes_on_identically_into_the_next_game(duplicate):
    env = started(3, small_rules(), "score")
    play_out(env, moves=4)
    twin = duplicate(env)
    for _ in range(2):
        assert play_out(twin) == play_out(env)
        env.reset()
        twin.reset()


def test_a_seed_and_a_starting_game_are_honoured_together():
    game, env, plain = after(6), sg.env(), started(seed=5)
    before = game.to_dict()
    env.reset(seed=5, options={"game": game, "unknown": 1})
    assert env.game.to_dict() == before
    play_out(env)
    assert game.to_dict() == before
    env.reset()
    plain.reset()
    assert env.game.to_dict() == plain.game.to_dict() != sg.Game(seed=5).to_dict()


@pytest.mark.parametrize(
    ("start", "message"),
    [
        (lambda: after(99), "is over"),
        (lambda: after(0, players=3), "3 players"),
        (lambda: after(0, rules="choose"), "other rules"),
        (lambda: after(0).to_dict(), "must be a Game"),
    ],
)
def test_a_game_that_does_not_fit_is_refused_and_the_old_one_stays(start, message):
    env = started()
    with pytest.raises(ValueError, match=message):
        env.reset(options={"game": start()})
    assert play_out(env) == play_out(started())


def test_what_was_returned_stays_as_it_was():
    env = started(render_mode="rgb_array")
    kept = [*env.observe("player_0").values(), env.state(), env.render()]
    copies = copy.deepcopy(kept)
    play_out(env)
    env.render()
    assert all(map(np.array_equal, kept, copies))


def test_unseeded_environments_play_different_games():
    first, second = (started(seed=None).game.to_dict() for _ in range(2))
    assert first != second


@pytest.mark.parametrize("name", ["last", "agent_iter", "state", "render"])
def test_looking_before_a_reset_asks_for_one(name):
    with pytest.raises(gymnasium.error.ResetNeeded, match="reset"):
        getattr(sg.env(render_mode="ansi"), name)()


def test_a_loop_that_forgets_to_step_is_stopped():
    env = started()
    with pytest.raises(AssertionError, match=r"call step\(\)"):
        for _ in env.agent_iter(100):
            env.last()


def test_every_info_has_the_same_keys():
    assert {tuple(turn[5]) for turn in play_out(started())} == {("score",)}
    env = sg.parallel_env()
    observations, infos = env.reset(seed=0)
    while env.agents:
        observations, *_, infos = env.step(
            {agent: seen["action_mask"].argmax() for agent, seen in observations.items()}
        )
        assert [info.keys() for info in infos.values()] == [{"score", "active_agent"}] * 2
    assert infos["player_0"] == {"score": env.unwrapped.game.scores()[0], "active_agent": None}


def test_stepping_outside_a_game_asks_for_a_reset():
    finished = started()
    play_out(finished)
    for env in (sg.env(), finished, sg.parallel_env()):
        with pytest.raises(gymnasium.error.ResetNeeded, match="reset"):
            env.step(0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": 5}, "players must be a whole number from 1 to 4"),
        ({"reward": "scores"}, "did you mean 'score'"),
        ({"illegal_move": "ignore"}, "forfeit, raise"),
        ({"render_mode": "rgb"}, "rgb_array"),
        ({"rules": "standrad"}, "did you mean 'standard'"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        sg.env(**options)
