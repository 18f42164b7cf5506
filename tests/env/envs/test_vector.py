import copy
import multiprocessing
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics

import silvergold_env as sg
from contestants import First, Last

MODES = [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP]
START_METHODS = sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods()))


class WithEveryScore(gymnasium.vector.VectorWrapper):
    """`_score` and `_share` mark the final results alone, but every row has a value."""

    def reset(self, **options):
        return self._unmasked(*super().reset(**options))

    def step(self, actions):
        return self._unmasked(*super().step(actions))

    def _unmasked(self, *result):
        return *result[:-1], result[-1] | {"_score": result[-1]["_seat"], "_share": result[-1]["_seat"]}


def make(count=6, **options):
    return gymnasium.make_vec("SilverGold-v0", num_envs=count, **options)


def run(envs, infos, steps):
    results = []
    for _ in range(steps):
        results.append(envs.step(infos["action_mask"].argmax(axis=1)))
        infos = results[-1][4]
    return results


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("players", "reward"), [(1, "outcome"), (2, "outcome"), (3, "score"), (4, "outcome")])
def test_every_row_is_the_single_environment_with_the_modes_convention_at_an_end(mode, players, reward):
    options = {"players": players, "reward": reward, "opponent": [Last(), First(), Last()][: players - 1]}
    native = make(4, autoreset_mode=mode, **options)
    assert isinstance(native, sg.SilverGoldVectorEnv)
    assert native.metadata["autoreset_mode"] is mode
    envs, singles, ends = DictInfoToList(WithEveryScore(native)), [sg.SilverGoldGymEnv(**options) for _ in range(4)], 0

    def follow_new_game(row):
        game = native.game(row)
        assert game.scores()[game.to_move] == -52, "the learner has already moved"
        return singles[row].reset(options={"game": game})

    observations, infos = envs.reset(seed=0)
    np.testing.assert_equal(list(zip(observations, infos, strict=True)), [follow_new_game(row) for row in range(4)])
    over = np.zeros(4, bool)
    for _ in range(100):
        actions, was_over = native.action_masks().argmax(axis=1), over
        observations, rewards, over, truncated, infos = envs.step(actions)
        assert observations in envs.observation_space
        assert not truncated.any()
        for row, info in enumerate(infos):
            if mode is AutoresetMode.NEXT_STEP and was_over[row]:
                np.testing.assert_equal((observations[row], info), follow_new_game(row))
                assert (rewards[row], over[row]) == (0, False)
                continue
            expected, shown = singles[row].step(actions[row]), (observations[row], info)
            if mode is AutoresetMode.SAME_STEP and over[row]:
                shown = info.pop("final_obs"), info.pop("final_info")
                np.testing.assert_equal((observations[row], info), follow_new_game(row))
            np.testing.assert_equal((shown[0], rewards[row], over[row], False, shown[1]), expected)
        ends += over.sum()
    assert ends >= 8


def test_copies_differ_seeds_differ_and_a_seed_repeats_on_any_threads():
    def play(seed, threads):
        envs = make(600, opponent="random", threads=threads)
        first, infos = envs.reset(seed=seed)
        return first, run(envs, infos, 25)[-1][0]

    zero, one = play(0, 1), play(1, 1)
    assert len({planes.tobytes() for part in (*zero, *one) for planes in part}) == 4 * 600
    np.testing.assert_equal(zero, play(0, 2))


def test_a_list_of_seeds_gives_those_deals():
    seeds = sg.evaluation_seeds(6)
    observations, _ = make(seat=0).reset(seed=seeds)
    np.testing.assert_equal(list(observations), [sg.Game(seed=seed).observe(0) for seed in seeds])


@pytest.mark.parametrize("mode", MODES)
def test_the_learner_sits_in_every_seat_about_equally_and_anew_each_game(mode):
    envs = make(200, players=3, autoreset_mode=mode)
    _, infos = envs.reset(seed=0)
    later = run(envs, infos, 40)[-1][4]["seat"]
    assert (np.bincount(later) > 45).all()
    assert 0.55 < (later != infos["seat"]).mean() < 0.8


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("players", "rules"), [(2, "standard"), (3, "collect"), (4, "choose")])
@pytest.mark.parametrize("name", ["random", "greedy"])
def test_the_engine_makes_the_very_moves_that_the_opponents_act_would(mode, players, rules, name):
    def results(opponent):
        envs = make(40, players=players, rules=rules, opponent=opponent, autoreset_mode=mode)
        steps = run(envs, envs.reset(seed=5)[1], 50)
        assert (envs.unwrapped._games._opponents.compiled_policy is None) == (opponent != name)
        return [array.tobytes() for *arrays, infos in steps for array in (*arrays, infos["action_mask"], infos["seat"])]

    assert results(name) == results(f"contestants:{name}_through_act")


def test_the_opponent_moves_in_batches():
    opponent = First()
    envs = make(50, opponent=opponent, seat=0)
    run(envs, envs.reset(seed=0)[1], 5)
    assert opponent.asked == [50] * 5


@pytest.mark.parametrize("mode", MODES)
def test_what_was_returned_stays_and_copy_false_gives_the_same_in_place(mode):
    envs, lean = make(autoreset_mode=mode), make(autoreset_mode=mode, copy=False)
    (_, infos), (buffer, _) = envs.reset(seed=0), lean.reset(seed=0)
    kept, copied = [], []
    for _ in range(50):
        actions = infos["action_mask"].argmax(axis=1)
        kept.append(envs.step(actions))
        copied.append(copy.deepcopy(lean.step(actions)))
        infos = kept[-1][4]
        assert (buffer == kept[-1][0]).all()
    assert any(step[2].any() for step in kept)
    for ours, theirs in zip(kept, copied, strict=True):
        np.testing.assert_equal(*([*step[:4], step[4]["action_mask"], step[4]["seat"]] for step in (ours, theirs)))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"autoreset_mode": "SameStep"},
        {"vectorization_mode": "sync"},
        *({"vectorization_mode": "async", "vector_kwargs": {"context": method}} for method in START_METHODS),
    ],
)
def test_a_masked_loop_runs_through_ends_in_wrappers_and_subprocesses(options):
    envs = RecordEpisodeStatistics(make(2, illegal_move="raise", **options))
    _, infos = envs.reset(seed=0)
    for _ in range(60):
        assert infos["action_mask"].any(axis=1).all()
        infos = envs.step(np.array([envs.single_action_space.sample(mask) for mask in infos["action_mask"]]))[4]
    envs.close()
    assert len(envs.return_queue) >= 4
    assert set(envs.return_queue) <= {-1, 0, 1}


def test_after_an_end_the_action_is_ignored_and_a_refused_step_changes_nothing():
    envs = make(opponent="random", illegal_move="raise")
    (_, infos), over = envs.reset(seed=0), np.zeros(6, bool)
    while not over.any():
        _, _, over, _, infos = run(envs, infos, 1)[0]
    assert not over.all()
    assert [envs.game(row).is_over for row in range(6)] == over.tolist()
    twin = pickle.loads(pickle.dumps(envs))
    with pytest.raises(ValueError, match="is illegal"):
        envs.step(infos["action_mask"].argmin(axis=1))
    assert (envs.action_masks() == infos["action_mask"]).all()
    actions = infos["action_mask"].argmax(axis=1)
    np.testing.assert_equal(envs.step(np.where(over, -1, actions)), twin.step(actions))


def test_misuse_is_refused_with_its_cause():
    envs = make()
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step(np.zeros(6, int))
    with pytest.raises(ValueError, match="seed must have 6 entries"):
        envs.reset(seed=[1, 2])
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.reset(options={"reset_mask": np.arange(6) < 2})
    with pytest.raises(ValueError, match=r"reset_mask: .* 6 booleans"):
        envs.reset(options={"reset_mask": np.ones(5, bool)})
    with pytest.raises(ValueError, match="choose from NextStep, SameStep, Disabled"):
        make(autoreset_mode="never")
    envs = make(autoreset_mode=AutoresetMode.DISABLED)
    with pytest.raises(gymnasium.error.ResetNeeded, match="reset_mask"):
        run(envs, envs.reset(seed=0)[1], 30)


def test_a_seed_of_none_keeps_that_rows_generator():
    def second_games(seed):
        envs = make(3, seat=0)
        envs.reset(seed=0)
        return envs.reset(seed=seed)[0]

    going_on = second_games(None)
    np.testing.assert_equal(second_games([None] * 3), going_on)
    going_on[1] = sg.Game(seed=7).observe(0)
    np.testing.assert_equal(second_games([None, 7, None]), going_on)


def test_a_reset_mask_leaves_the_other_rows_as_they_were_even_if_they_are_over():
    envs, over = make(opponent="random", players=3), np.zeros(6, bool)
    _, infos = envs.reset(seed=0)
    while not over.any():
        before, _, over, _, infos = run(envs, infos, 1)[0]
    row = over.argmin()
    after, infos = envs.reset(seed=10, options={"reset_mask": np.arange(6) == row})
    assert (after != before).any(axis=(1, 2, 3)).tolist() == infos["_seat"].tolist() == (np.arange(6) == row).tolist()
    game = envs.game(row)
    assert game.to_dict()["players"][0]["island"] == sg.Game(3, seed=10 + row).to_dict()["players"][0]["island"]
    np.testing.assert_equal((game.to_move, after[row]), (infos["seat"][row], game.observe(game.to_move)))
    assert [envs.game(row).is_over for row in range(6)] == over.tolist()


def test_the_infos_have_the_same_keys_at_every_step_and_mark_the_final_results():
    envs = make()
    _, first = envs.reset(seed=0)
    steps = run(envs, first, 30)
    assert any(over.any() for _, _, over, _, _ in steps)
    for _, _, over, _, infos in steps:
        assert infos.keys() == first.keys()
        assert infos["_share"].tolist() == infos["_score"].tolist() == over.tolist()


def test_the_arrays_of_copy_false_can_be_reshaped_between_steps():
    envs, untouched = make(copy=False), make()
    (observations, infos), _ = envs.reset(seed=0), untouched.reset(seed=0)
    for _ in range(30):
        actions = infos["action_mask"].argmax(axis=1)
        observations.shape, infos["action_mask"].shape = (6, -1), (-1,)
        observations, *_, infos = envs.step(actions)
        np.testing.assert_equal(observations, untouched.step(actions)[0])


def test_it_renders_a_frame_for_each_game():
    envs = make(2, render_mode="rgb_array")
    envs.reset(seed=0)
    first, second = envs.render()
    assert first.shape == second.shape
    assert (first != second).any()


@pytest.mark.filterwarnings("error::silvergold_env.ForfeitWarning")
def test_a_step_that_is_cut_short_needs_a_reset():
    envs = make(2)
    legal = envs.reset(seed=0)[1]["action_mask"].argmax(axis=1)
    with pytest.raises(sg.ForfeitWarning):
        envs.step([legal[0], sg.encode_action(0, 0, 63)])
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step(legal)
