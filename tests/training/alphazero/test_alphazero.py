import dataclasses

import numpy as np
import pytest
import torch

import silvergold_agents
import silvergold_env as sg
from runs import metrics, outcome
from silvergold_agents.network import IslandNetwork
from silvergold_agents.networks.scoring import Logits, score_moves
from silvergold_training import Config, train
from silvergold_training.alphazero.self_play import self_play
from silvergold_training.alphazero.trainer import alphazero_losses
from silvergold_training.benchmark import TASKS, evaluate
from silvergold_training.run.trainer import trainer_of


def tiny(**changes):
    search = {"games": 8, "moves": 8, "minibatch": 32, "simulations": 4, "considered": 4}
    config = {"algorithm": "alphazero", "network": "island", "steps": 192, "alphazero": search}
    return Config.load(config | {"evaluation": {"games": 4, "opponents": "greedy"}}).changed(changes)


def test_the_losses_are_the_divergence_from_the_searchs_policy_and_the_values_error():
    batch, network = sg.GameBatch(3, seed=0), IslandNetwork()
    policies = torch.rand(3, sg.ACTIONS) * torch.tensor(batch.masks)
    policies, returns = policies / policies.sum(dim=1, keepdim=True), torch.tensor([1.0, 0, -1])
    logits, values = network(batch.observations, batch.masks)
    kinds = torch.distributions.Categorical(probs=policies), torch.distributions.Categorical(logits=logits)
    losses = alphazero_losses(score_moves(network, batch.observations, batch.masks), policies, returns, returns >= 0)
    expected = (policies.xlogy(policies) - policies * kinds[1].logits).sum(dim=1).mean()
    torch.testing.assert_close(list(losses.values()), [expected, (values - returns)[:2].square().mean()])


def play(config, games):
    torch.manual_seed(0)
    network = Logits(IslandNetwork(), max(config.players))
    return self_play(games, network, config.objective, config.alphazero, np.random.default_rng(0))[0]


def test_the_search_does_not_see_the_hidden_cards():
    config = tiny()
    same, redealt = trainer_of(config).games, trainer_of(config).games
    redealt.groups[0].batch.determinize(seed=5)
    first, second = play(config, same), play(config, redealt)
    np.testing.assert_array_equal(first.policies[:8], second.policies[:8])
    assert not np.array_equal(first.policies[8:16], second.policies[8:16])


def test_the_size_of_the_rewards_sharpens_the_targets_of_the_old_search_alone():
    def first_policies(version, size):
        config = tiny(
            reward={"score": size, "outcome": 0}, **{"alphazero.search_version": version, "alphazero.depth": 128}
        )
        return play(config, trainer_of(config).games).policies[:8]

    assert np.abs(first_policies(1, 1e3) - first_policies(1, 1e4)).max() < 0.01
    assert np.abs(first_policies(0, 0.01) - first_policies(0, 0.1)).max() > 0.1


def test_the_targets_are_policies_over_the_legal_moves_and_each_seats_own_return():
    config = tiny(reward={"score": 0, "outcome": 1}, **{"alphazero.moves": 50, "alphazero.td_lambda": 1})
    targets = play(config, trainer_of(config).games)
    np.testing.assert_allclose((targets.policies * targets.masks).sum(axis=1), 1, atol=1e-5)
    opening = targets.returns.reshape(50, 8)[:10]
    assert np.abs(opening).max() > 0.99
    np.testing.assert_allclose(opening[1:], -opening[:-1], atol=1e-5)
    assert targets.has_return[:-8].all() and not targets.has_return[-8:].all()


@pytest.mark.parametrize(
    "changes",
    [
        {"players": [1, 3], "rules": ["standard", "collect"], "opponent": "pool"},
        {"network": "placement", "opponent": "greedy"},
        {"network": "own_training:Network", "players": [2, 3]},
        pytest.param({"workers": 2}, marks=pytest.mark.slow),
    ],
    ids=["tables", "placement", "own", "workers"],
)
def test_a_stopped_run_resumes_to_the_same_weights_and_its_model_searches(changes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = tiny(**changes)
    through = train(config, quiet=True)
    stopped = train(config, quiet=True, callback=lambda progress: False)
    train(out=stopped, resume=True, quiet=True)
    assert (through.name, outcome(stopped)[0]) == ("alphazero-1", outcome(through)[0])
    assert 0 < float(metrics(through)[-1]["train/simulations"]) <= 4
    game = sg.Game(players := config.players[0], seed=0)
    agent = silvergold_agents.load(f"{through}+search:4", players, network=config.network.reference)
    game.play(agent.act(game.observe(game.to_move)[None], game.action_mask()[None])[0])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"reward.function": "own_training:pay_for_strikes"}, "takes no reward.function"),
        ({"ppo.learning_rate": 0.1}, "ppo has no effect, since `algorithm` is alphazero"),
        ({"alphazero.simulations": 1}, "simulations must be a whole number from 2"),
        ({"workers": 9}, "share alphazero.games and alphazero.minibatch"),
    ],
)
def test_a_mistake_is_refused(changes, cause):
    with pytest.raises(ValueError, match=cause):
        tiny(**changes)


def test_its_settings_without_its_name_do_not_silently_train_ppo():
    with pytest.raises(ValueError, match="alphazero has no effect, since `algorithm` is ppo"):
        Config.load({"alphazero": {"simulations": 16}})
    assert Config.load({"Algorithm": "AlphaZero", "alphazero": {"simulations": 16}}).algorithm == "alphazero"


@pytest.mark.slow
def test_on_a_solved_game_its_regret_falls_below_the_heuristics(tmp_path):
    task = dataclasses.replace(TASKS["exact-small-v0"], deals=200)
    run = train(Config.load("alphazero-solo").changed({"steps": 40_000}), tmp_path, quiet=True)
    assert evaluate(run, task, "tuning").regret.high < evaluate("heuristic", task, "tuning").regret.low
