import numpy as np
import pytest
import torch

import own_training
import silvergold_env as sg
from own_training import tiny
from silvergold_agents.networks.scoring import score_moves, with_empty_seats
from silvergold_env.envs.opponents import EVERY_SEAT
from silvergold_training.ppo.advantages import advantages_and_returns
from silvergold_training.ppo.loss import ppo_loss
from silvergold_training.ppo.trainer import PPOTrainer
from silvergold_training.run.torch_state import own_torch_state


def learn(config, look=lambda trainer: None):
    """The trainer at the end, and the figures of its last rollout."""
    with own_torch_state(1):
        trainer = PPOTrainer(config)
        while trainer.steps < config.steps:
            figures = trainer.iterate()
            look(trainer)
    return trainer, figures


@pytest.mark.parametrize("network", ["placement", "island"])
def test_a_smaller_table_in_a_mixed_run_looks_to_the_network_as_it_does_alone(network):
    trainer, _ = learn(tiny(network=network, players=[1, 2, 3, 4], rules=["standard", "collect"]))
    for group in trainer.games.groups:
        alone, masks = group.batch.observations, torch.tensor(group.batch.masks)
        outputs = (trainer.network(torch.tensor(each), masks) for each in (alone, with_empty_seats(alone, 4)))
        torch.testing.assert_close(*outputs)


@pytest.mark.parametrize("opponent", ["self", "pool", "greedy"])
@pytest.mark.slow
def test_the_learner_sits_in_every_seat_about_equally(opponent):
    seats = []
    learn(tiny(players=3, opponent=opponent, steps=6400), lambda trainer: seats.append(trainer.rollout.seats.copy()))
    assert np.bincount(np.ravel(seats)) / np.size(seats) == pytest.approx([1 / 3] * 3, abs=0.05)


def test_against_an_opponent_each_game_pays_the_learner_its_outcome_once():
    config = tiny(opponent="heuristic", steps=1600, reward={"score": 0, "outcome": 1}, **{"ppo.moves": 100})
    rollout = learn(config)[0].rollout
    paid = np.take_along_axis(rollout.rewards, rollout.seats[:-1, :, None], axis=2)[..., 0]
    assert rollout.done.sum() > 50 and not paid[~rollout.done].any()
    assert paid[rollout.done].mean() < -0.8


def test_the_pool_keeps_the_newest_past_selves_and_seats_them_at_its_share_of_games():
    trainer, _ = learn(tiny(opponent="pool", **{"pool.share": 0.25}))
    assert (trainer.games.groups[0].learner_seats != EVERY_SEAT).sum() == 4
    older, newer = (past.weights["preference"] for past in trainer.league.pool)
    assert older.any() and not np.array_equal(older, newer)


def test_with_full_luck_the_advantages_and_returns_are_those_of_the_rewards():
    rollout = learn(tiny(players=1, steps=1600, **{"ppo.moves": 100}))[0].rollout
    values, q_values = rollout.values.numpy(), rollout.q_values.numpy()
    advantages, returns = advantages_and_returns(
        rollout.rewards, values, q_values, rollout.seats, rollout.done, 1, 1, 1
    )
    end = rollout.done[:, 0].argmax() + 1
    # The critic's advantages of later moves have a mean of 0 under the policy, so they are taken out as noise.
    expected = rollout.rewards[:end, 0, 0].sum() - (q_values - values)[1:end, 0].sum()
    assert returns[0, 0] == pytest.approx(expected, abs=1e-4)
    assert advantages[0, 0] == pytest.approx(expected - values[0, 0], abs=1e-4)


@pytest.mark.parametrize("changes", [{"ppo.prune": 0.1}, {"ppo.prune": 0, "ppo.alternatives": 2}])
@pytest.mark.parametrize("network", ["placement", "island"])
def test_pruning_keeps_the_move_played_and_its_probability_among_those_kept(network, changes):
    config = tiny(network=network, precision="float32", **changes)
    with own_torch_state(1):
        trainer = PPOTrainer(config)
        for weights in trainer.network.parameters():
            torch.nn.init.normal_(weights, std=0.2)
        rollout = trainer.rollout
        rollout.collect(trainer.games, trainer.policy, trainer.settings)
    scores = score_moves(trainer.network, rollout.observations[-1], rollout.masks[-1])
    torch.testing.assert_close(scores.evaluate(rollout.actions[-1])[1], rollout.log_probs[-1], atol=1e-3, rtol=0)
    legal = torch.tensor(trainer.games.groups[0].batch.masks).bool()
    assert not (rollout.masks[-1] & ~legal).any() and rollout.masks[-1].sum() < legal.sum()


def test_the_moves_that_have_no_target_stay_out_of_the_loss(monkeypatch):
    sizes = []
    monkeypatch.setattr(
        "silvergold_training.ppo.trainer.ppo_loss",
        lambda *given: sizes.append(len(given[1].actions)) or ppo_loss(*given),
    )
    learn(tiny(players=3, steps=160))
    assert sum(sizes) == 16 * (10 - 2)  # no game ends so early, and only the next mover has a value to go by


@pytest.mark.parametrize(("network", "head"), [("n-tuple", "preference"), ("placement", "shortcut")])
def test_sharply_peaked_logits_stay_finite_and_legal(network, head):
    def sharpen(trainer):
        trainer.network.get_parameter(head).data[:] = 1e4

    trainer, figures = learn(tiny(network=network, steps=4000), sharpen)
    assert figures["entropy_loss"] > -1
    assert all(weights.isfinite().all() for weights in trainer.network.parameters())


@pytest.mark.parametrize(
    ("schedule", "factors"),
    [("linear", [1, 0.75, 0.5, 0.25]), ("stable-decay", [1, 1, 1, 0.5]), ("constant", [1, 1, 1, 1])],
)
def test_the_learning_rate_follows_its_schedule(schedule, factors):
    rates = []
    config = tiny(**{"ppo.learning_rate": 0.004, "ppo.schedule": schedule})
    learn(config, lambda trainer: rates.append(trainer.optimiser.param_groups[0]["lr"]))
    assert rates == pytest.approx(0.004 * np.array(factors))


def test_a_reward_function_is_told_each_step_and_decides_the_rewards():
    own_training.STEPS.clear()
    rollout = learn(tiny(steps=960, **{"ppo.moves": 60, "reward.function": "own_training:pay_for_strikes"}))[0].rollout
    assert rollout.rewards.sum() == (rollout.actions[:-1] == sg.STRIKE).sum() > 0
    end = rollout.done[:, 0].argmax()  # the first call was a trial
    gained = sum(step.score_changes[0] for step in own_training.STEPS[1 : end + 2])
    assert (gained - 52 == own_training.STEPS[end + 1].scores[0]).all()
