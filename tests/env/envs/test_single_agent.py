import copy
import pickle
import random
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import silvergold_env as sg
from contestants import First, Illegal, Last, Raises


def make(**options):
    return gymnasium.make("SilverGold-v0", **options)


def finish(env, info):
    """The steps to a game's end, playing the lowest legal action."""
    steps = [env.step(info["action_mask"].argmax())]
    while not steps[-1][2]:
        steps.append(env.step(steps[-1][4]["action_mask"].argmax()))
    return steps


def trace(env, games=3, **options):
    seen = []
    for _ in range(games):
        observation, info = env.reset(**options)
        seen += [observation.tobytes(), *(step[0].tobytes() for step in finish(env, info))]
        options = {}
    return seen


@pytest.mark.parametrize(
    "options",
    [{}, {"players": 1}, {"mask_in_observation": True}, {"players": 4, "rules": "collect", "opponent": "random"}],
)
def test_gymnasiums_checker_passes_without_a_warning(options):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", sg.ForfeitWarning)
        check_env(make(**options).unwrapped)


@pytest.mark.parametrize("reward", ["outcome", "score"])
@pytest.mark.parametrize(("players", "seat"), [(1, 0), (2, 0), (2, 1), (3, 1), (4, 3)])
def test_the_learner_sees_and_is_paid_what_its_seat_is_in_the_turn_based_environment(players, seat, reward):
    agents = [First(), Last(), First(), Last()][:players]  # from the learner on
    env, turns = make(players=players, seat=seat, reward=reward, opponent=agents[1:]), sg.env(players, reward=reward)
    for seed in range(8):
        turns.reset(seed=seed)
        expected = []
        for agent in turns.agent_iter():
            seen, paid, over, _, _ = turns.last()
            if agent == f"player_{seat}":
                expected.append((seen["observation"].tobytes(), pytest.approx(paid), over))
            mover = agents[(turns.game.to_move - seat) % players]
            turns.step(None if over else mover.act(None, seen["action_mask"][None])[0])
        observation, info = env.reset(seed=seed)
        steps = finish(env, info)
        assert [(observation.tobytes(), 0, False)] + [(step[0].tobytes(), *step[1:3]) for step in steps] == expected
        winners, last = turns.game.winners(), steps[-1][4]
        assert env.unwrapped.game.to_dict() == turns.game.to_dict()
        assert (last["seat"], last["score"]) == (seat, turns.game.scores()[seat])
        assert last["share"] == (seat in winners) / len(winners)


def test_the_mask_in_the_observation_is_the_one_in_the_info():
    env, plain = make(mask_in_observation=True), make()
    steps, plain_steps = (finish(each, each.reset(seed=0)[1]) for each in (env, plain))
    for (observation, *_, info), (planes, *_) in zip(steps, plain_steps, strict=True):
        assert observation in env.observation_space
        np.testing.assert_equal(observation, {"observation": planes, "action_mask": info["action_mask"]})
        assert not np.shares_memory(observation["action_mask"], info["action_mask"])


@pytest.mark.parametrize("mask_in_observation", [False, True])
def test_minari_records_the_infos(mask_in_observation, tmp_path, monkeypatch):
    import minari

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    env = minari.DataCollector(make(seat=0, mask_in_observation=mask_in_observation), record_infos=True)
    steps = finish(env, env.reset(seed=0)[1])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # about the author and the description
        (episode,) = env.create_dataset("silvergold/first-v0").iterate_episodes()
    for key in ("action_mask", "score", "share"):
        np.testing.assert_equal(episode.infos[key][1:], [step[4][key] for step in steps])
    assert episode.infos["score"][0] == -52 < episode.infos["score"][-2]


def test_a_seed_fixes_later_games_and_a_named_opponent_and_no_global_generator():
    env = make(opponent="random")
    before = random.getstate(), np.random.get_state()[1].tobytes()  # noqa: NPY002
    assert trace(env, seed=0) == trace(env, seed=np.int64(0)) == trace(make(opponent="random"), seed=0)
    assert trace(env, seed=0) != trace(env, seed=1)
    assert trace(make(), 1) != trace(make(), 1)
    assert (random.getstate(), np.random.get_state()[1].tobytes()) == before  # noqa: NPY002


def test_a_random_seat_is_drawn_anew_for_each_game():
    env = make(players=3, opponent=First())
    env.reset(seed=0)
    assert (np.bincount([env.reset()[1]["seat"] for _ in range(300)]) > 75).all()


def test_a_seeded_reset_honours_the_game_too():
    game = sg.Game(seed=3)
    game.play(game.legal_actions()[0])
    env = make(opponent="random")
    observation, info = env.reset(seed=1, options={"game": game, "unknown": 1})
    assert (info["seat"], observation.tobytes()) == (1, game.observe(1).tobytes())
    assert trace(env, seed=1, options={"game": game}) == trace(env, seed=1, options={"game": game})
    assert trace(env, 1, seed=1, options={"game": game}) != trace(env, 1, seed=2, options={"game": game})
    with pytest.raises(ValueError, match="has 3 players"):
        env.reset(options={"game": sg.Game(3)})


def test_a_start_that_ends_before_the_learners_turn_is_refused():
    game = sg.Game.from_dict({**sg.Game(seed=0).to_dict(), "deck": []})
    with pytest.raises(ValueError, match="ended before seat 1 had a turn"):
        make(seat=1).reset(options={"game": game})


def test_a_masked_loop_runs_through_ends_and_what_it_stored_stays():
    env, stored = make(), []
    env.action_space.seed(0)
    for seed in range(3):
        (_, info), over = env.reset(seed=seed), False
        while not over:
            observation, _, over, _, info = env.step(env.action_space.sample(info["action_mask"]))
            stored.append(((observation, info), copy.deepcopy((observation, info))))
        assert info["action_mask"].nonzero()[0].tolist() == [sg.STRIKE]
        assert (env.get_wrapper_attr("action_masks")() == info["action_mask"]).all()
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step(sg.STRIKE)
    for kept, copied in stored:
        np.testing.assert_equal(kept, copied)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_in_mid_game_goes_on_identically(clone):
    env = make(opponent="random")
    info = env.step(env.reset(seed=0)[1]["action_mask"].argmax())[4]
    twin = clone(env)
    np.testing.assert_equal(finish(env, info), finish(twin, info))
    assert trace(env) == trace(twin)


def test_a_forfeit_terminates_warns_once_and_the_next_game_is_clean():
    env = make(seat=0)
    with pytest.warns(sg.ForfeitWarning) as caught:
        for seed in range(2):
            env.reset(seed=seed)
            _, reward, terminated, truncated, info = env.step(sg.STRIKE)
            assert (reward, terminated, truncated, info["share"]) == (-1, True, False, 0)
    assert len(caught) == 1
    assert trace(env, seed=5) == trace(make(seat=0), seed=5)


@pytest.mark.parametrize("action", [sg.STRIKE, 2049, -1, 1.0, None])
def test_a_refused_action_changes_nothing(action):
    env, twin = make(illegal_move="raise"), make()
    info = env.reset(seed=0)[1]
    twin.reset(seed=0)
    with pytest.raises(ValueError, match=r"is illegal|must be an integer"):
        env.unwrapped.step(action)
    np.testing.assert_equal(finish(env, info), finish(twin, info))


@pytest.mark.parametrize(
    ("opponent", "error", "message"), [(Illegal(), ValueError, "'Illegal': action"), (Raises(), KeyError, "no idea")]
)
def test_a_failing_opponent_is_an_error_and_never_a_win(opponent, error, message):
    env = make(seat=0, opponent=opponent).unwrapped
    action = env.reset(seed=0)[1]["action_mask"].argmax()
    with pytest.raises(error, match=message):
        env.step(action)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(action)
    env.set_opponent("greedy")
    assert trace(env, seed=0) == trace(make(seat=0), seed=0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opponent": "gredy"}, "did you mean 'greedy'"),
        ({"opponent": ["greedy", "random"]}, "with 2 players, opponent must have 1 entries"),
        ({"opponent": First}, "a name or an object"),
        ({"opponent": None}, "a name or an object"),
        ({"seat": 2}, "seat must be from 0 to 1 or 'random'"),
        ({"reward": "wins"}, "unknown reward"),
    ],
)
def test_a_bad_option_is_refused_at_once(options, message):
    with pytest.raises(ValueError, match=message):
        make(**options)


def test_every_render_mode_works_without_a_display(monkeypatch, capsys):
    monkeypatch.delenv("DISPLAY", raising=False)
    frames = {}
    for mode in ("ansi", "rgb_array", "human"):
        env = make(render_mode=mode)
        finish(env, env.reset(seed=0)[1])
        frames[mode] = env.render()
    assert frames["rgb_array"].shape[2] == 3
    assert frames["ansi"] in capsys.readouterr().out
