import csv
import json
import os
import random
import subprocess
import sys

import numpy as np
import pytest
import torch
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import own_training
import silvergold_agents
import silvergold_env as sg
from own_training import tiny
from silvergold_agents.arena import play_match
from silvergold_agents.networks.placement import PlacementNetwork
from silvergold_agents.registry import model_of
from silvergold_env.io import files
from silvergold_training import Config, save_model, train
from silvergold_training.ppo.trainer import Learner
from silvergold_training.run.games import EVERY_SEAT
from tabletop import PLAYERS


def metrics(run):
    with (run / "metrics.csv").open() as file:
        return list(csv.DictReader(file))


def learn(config, look=lambda learner: None):
    with torch.random.fork_rng():
        learner = Learner(config)
        learner.learn(lambda: look(learner))
    return learner


def test_a_short_run_learns_to_beat_greedy_and_leaves_its_record(tmp_path):
    command = ["train", "--steps", "4e4", "--out", "my run", "--set", "evaluation.games=200", "--set", "ppo.games=64"]
    done = subprocess.run(
        [sys.executable, "-m", "silvergold_app", *command], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    run = tmp_path / "my run"
    first, *_, last = metrics(run)
    assert float(first["share/greedy"]) < 0.9 < float(last["share/greedy"])
    assert play_match([run, "greedy"], 200).agents[0].low > 0.85
    assert "against heuristic" in done.stderr and f"arena {files.as_typed(f'.{os.sep}my run')} heuristic" in done.stdout
    assert Config.load(run / "config.yaml").steps == 40_000
    (start,) = json.loads((run / "run.json").read_text())["starts"]
    assert start["command"][1:] == command and start["versions"]["torch"].startswith(torch.__version__.split("+")[0])
    logged = EventAccumulator(str(run / "tensorboard")).Reload().Scalars("share/greedy")
    assert logged[-1].value == pytest.approx(float(last["share/greedy"]))
    assert np.array(Image.open(run / "learning_curve.png")).std() > 10


@pytest.mark.parametrize(
    ("rules", "players"), [*zip(sg.PRESETS, PLAYERS, strict=True), (sg.Rules(shapes={"dot": "#"}, deck={"dot": 20}), 2)]
)
def test_every_preset_and_table_size_trains(rules, players, tmp_path):
    run = train(tiny(rules=rules, players=players), tmp_path, quiet=True)
    assert model_of(str(run)).trained_for == [(players, sg.Rules.load(rules))]
    assert all(np.isfinite(float(figure)) for figure in metrics(run)[-1].values() if figure)
    assert play_match([run, "random"], 8, players, rules).agents[0].games >= 8


def test_a_smaller_table_in_a_mixed_run_looks_to_the_network_as_it_does_alone():
    learner = learn(tiny(players=[1, 2, 3, 4], rules=["standard", "collect"]))
    buffer, first = learner.ppo.rollout_buffer, 0
    for table in learner.tables.tables:
        rows = slice(first, first := first + len(table.batch))
        padded = learner.network(torch.tensor(buffer.observations[-1, rows]), torch.tensor(table.batch.masks))
        torch.testing.assert_close(padded, learner.network(torch.tensor(table.batch.observations), None))


@pytest.mark.parametrize("opponent", ["self", "pool", "greedy"])
def test_the_learner_sits_in_every_seat_about_equally(opponent):
    seats = []
    learn(
        tiny(players=3, opponent=opponent, steps=6400),
        lambda learner: seats.append(learner.ppo.rollout_buffer.seats.copy()),
    )
    assert np.bincount(np.ravel(seats[1:])) / np.size(seats[1:]) == pytest.approx([1 / 3] * 3, abs=0.05)


def test_against_an_opponent_each_game_pays_the_learner_its_outcome_once():
    config = tiny(opponent="heuristic", steps=1600, reward={"score": 0, "outcome": 1}, **{"ppo.moves": 100})
    buffer = learn(config).ppo.rollout_buffer
    paid = np.take_along_axis(buffer.rewards, buffer.seats[:-1, :, None], axis=2)[..., 0]
    assert buffer.done.sum() > 50 and not paid[~buffer.done].any()
    assert paid[buffer.done].mean() < -0.8


def test_the_pool_keeps_the_newest_past_selves_and_seats_them_at_its_share_of_games():
    learner = learn(tiny(opponent="pool", **{"pool.share": 0.25}))
    assert (learner.tables.tables[0].learner != EVERY_SEAT).sum() == 4
    older, newer = (weights["shortcut"] for weights in learner._pool)
    assert older.any() and not np.array_equal(older, newer)


def test_with_full_luck_the_advantages_and_returns_are_those_of_the_rewards():
    buffer = learn(
        tiny(players=1, steps=1600, **{"ppo.moves": 100, "ppo.luck": 1, "ppo.gae_lambda": 1})
    ).ppo.rollout_buffer
    end = buffer.done[:, 0].argmax() + 1
    # Later moves' opinions have a mean of 0 under the policy, so they are taken out of the return as noise.
    expected = buffer.rewards[:end, 0, 0].sum() - (buffer.values - buffer.turn_values)[1:end, 0].sum()
    assert buffer.returns[0, 0] == pytest.approx(expected, abs=1e-4)
    assert buffer.advantages[0, 0] == pytest.approx(expected - buffer.turn_values[0, 0], abs=1e-4)


def test_sharply_peaked_logits_stay_finite_and_legal():
    def sharpen(learner):
        learner.network.shortcut.data[:] = 1e4

    learner = learn(tiny(steps=8000), sharpen)
    assert learner.ppo.logger.name_to_value["train/entropy_loss"] > -1
    assert all(weights.isfinite().all() for weights in learner.network.parameters())


def test_the_schedules_fall_to_the_last_rollouts_share():
    learner = learn(tiny(**{"ppo.learning_rate": 0.004, "ppo.entropy": 0.02}))
    assert learner.ppo.policy.optimizer.param_groups[0]["lr"] == pytest.approx(0.001)
    assert learner.ppo.ent_coef == pytest.approx(0.005)


def test_a_run_uses_its_own_thread_count_and_leaves_global_state_alone(tmp_path, monkeypatch):
    def state():
        return (
            torch.get_num_threads(),
            torch.get_rng_state().tolist(),
            np.random.get_state()[1].tolist(),  # noqa: NPY002
            random.getstate(),
        )

    counts, before = set(), state()
    monkeypatch.setattr(
        own_training, "pay_one_number", lambda step: counts.add(torch.get_num_threads()) or step.outcomes
    )
    train(tiny(threads=3, **{"reward.function": "own_training:pay_one_number"}), tmp_path, quiet=True)
    assert counts == {3} and state() == before


def test_a_reward_function_is_told_each_step_and_decides_the_rewards():
    own_training.STEPS.clear()
    buffer = learn(
        tiny(steps=960, **{"ppo.moves": 60, "reward.function": "own_training:pay_for_strikes"})
    ).ppo.rollout_buffer
    assert buffer.rewards.sum() == (buffer.actions == sg.STRIKE).sum() > 0
    end = buffer.done[:, 0].argmax()  # the first call was a trial
    assert (
        sum(step.score_changes[0] for step in own_training.STEPS[1 : end + 2]) - 52
        == own_training.STEPS[end + 1].scores[0]
    ).all()


def test_a_model_with_its_own_network_opens_only_when_that_is_named_again(tmp_path):
    run = train(tiny(network="own_training:Network"), tmp_path, quiet=True)
    with pytest.raises(ValueError, match=r"own_training:Network.*name it again"):
        silvergold_agents.load(run)
    agents = {
        "argument": silvergold_agents.load(run, network="own_training:Network"),
        "name": f"{run}@own_training:Network",
    }
    assert play_match(agents, 8).agents[0].share == 0.5


def test_a_run_can_start_from_another_models_weights(tmp_path):
    shipped = model_of("ppo")
    run = train(
        tiny(start_from="ppo", network=shipped.settings, **{"ppo.learning_rate": 0}), tmp_path / "a", quiet=True
    )
    assert all(np.array_equal(array, shipped.weights[name]) for name, array in model_of(str(run)).weights.items())


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"start_from": "ppo", "network": {"width": 128}}, "start_from: .* add --set network.width=32"),
        ({"start_from": "master"}, "start_from: the weights do not fit"),
        ({"opponent": "math:sqrt"}, r"opponent: calling math:sqrt\(players="),
        ({"reward.function": "own_training:pay_one_number"}, r"must return finite numbers of shape \(games, players\)"),
        ({"start_from": "greedy"}, "start_from: greedy has no weights"),
        ({"opponent": "gredy"}, "opponent: .*did you mean 'greedy'"),
        ({"evaluation.opponents": ["nobody"]}, "evaluation: opponents: no agent"),
        ({"network": "own_training:Missing"}, "cannot import"),
        ({"reward.function": "nowhere"}, "not of the form module:name"),
        ({"device": "mps" if torch.cuda.is_available() else "cuda"}, "finds no such device"),
    ],
)
def test_a_run_that_cannot_start_makes_no_folder(changes, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        train(tiny(**changes), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_named_opponent_gets_a_small_seed_and_is_blamed_for_a_wrong_answer(tmp_path):
    train(tiny(opponent="contestants:needs_a_small_seed"), tmp_path / "small", quiet=True)
    with pytest.raises(ValueError, match=r"opponent 'contestants:Fractional': act must return \d+ integers"):
        train(tiny(opponent="contestants:Fractional"), tmp_path / "wrong", quiet=True)


def test_a_saved_placement_network_keeps_its_rules(tmp_path):
    save_model(PlacementNetwork("collect"), tmp_path / "model.safetensors")
    assert model_of(str(tmp_path)).trained_for == [(2, sg.PRESETS["collect"])]


@pytest.mark.parametrize("moves", [[-2], [10**6], [3, 1]])
def test_the_critic_refuses_moves_that_are_not_listed(moves):
    with pytest.raises(ValueError, match="ascending order, from 0 to"):
        PlacementNetwork().score_moves(sg.Game(seed=0).observe(0)[None]).judge(np.array(moves))
