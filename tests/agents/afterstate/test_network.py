"""The afterstate networks: their compiled kernels beside torch, and one version beside the other."""

import copy
import dataclasses

import numpy as np
import pytest
import torch

import silvergold_agents
import silvergold_env as sg
from silvergold_agents.afterstate.kind import compiled_network, with_policy
from silvergold_agents.afterstate.layers import new_q_values
from silvergold_agents.afterstate.network import q_values_of
from silvergold_agents.afterstate.shortlists import shortlists
from silvergold_agents.frozen.master_v0.agent import q_values_of_turn
from silvergold_agents.frozen.master_v0.network import pack_weights
from silvergold_agents.network import AfterstatePolicy, NTupleNetwork
from silvergold_agents.networks.loading import network_of, set_weights
from silvergold_agents.networks.scoring import with_empty_seats
from silvergold_agents.registry import model_of
from silvergold_env.game.lookup_tables import card_table
from tabletop import PLAYERS, small_rules, turns

TABLES = pytest.mark.parametrize(
    ("rules", "players"), [(rules, players) for rules in sg.PRESETS.values() for players in PLAYERS]
)


def policy_from(name, rules="standard"):
    network = (NTupleNetwork if name == "td-v0" else AfterstatePolicy)(rules=rules)
    set_weights(network, with_policy(model_of(name)))
    return network


def candidates(compiled, observations, masks):
    listed = shortlists(observations, masks, compiled.inputs, compiled.weights, compiled.rules)
    return listed.games, listed.actions, listed.first_move


@TABLES
@pytest.mark.parametrize("name", ["master-v1", "td-v0"])
def test_the_compiled_values_agree_with_torch(name, rules, players):
    compiled = compiled_network(model_of(name), rules)
    moves = candidates(compiled, *turns(players, rules))
    expected = q_values_of(policy_from(name, rules).evaluate(*moves)[0]).detach()
    np.testing.assert_allclose(compiled.q_values(*moves), expected, atol=1e-3)


@TABLES
def test_a_network_of_version_0_keeps_its_values_as_one_of_version_1(rules, players):
    model = model_of("master-v0")
    turn = silvergold_agents.load("search", players, rules)._read(*(array[2] for array in turns(players, rules)))
    expected, widened = new_q_values()[: len(turn.actions)], dataclasses.replace(model, weights=with_policy(model))
    q_values_of_turn(turn.root, card_table(rules), pack_weights(model.weights), turn.moves, expected)
    found = compiled_network(widened, rules).q_values(turn.root, turn.actions, np.array([0, len(expected)]))
    np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize("rules", [*sg.PRESETS.values(), small_rules()])
@pytest.mark.parametrize("name", ["ppo-v1", "td-v0"])
def test_a_model_plays_as_its_torch_network_would_beside_empty_seats(name, rules):
    for players in PLAYERS:
        observations, masks = turns(players, rules)
        for network in network_of(model_of(name), players, rules), policy_from(name, rules):
            expected = network(with_empty_seats(observations, 4))[0].detach().numpy()
            found = network.compiled()(observations, masks)
            np.testing.assert_allclose(found[masks == 1], expected[masks == 1], atol=0.01, rtol=1e-4)
            assert np.isneginf(found[masks == 0]).all() and (expected[masks == 0] < -1e8).all()


@pytest.mark.parametrize("name", ["master-v1", "td-v0"])
def test_the_compiled_pooling_and_its_gradient_agree_with_plain_torch(name):
    network = policy_from(name)
    moves, results = candidates(network.compiled(), *turns()), []
    direction = torch.randn(len(moves[1]), 3, generator=torch.Generator().manual_seed(0))
    for twin in network, copy.deepcopy(network).double():
        outputs, _ = twin.evaluate(*moves)
        gradients = torch.autograd.grad(outputs, [twin.cells, twin.gates, twin.goals], direction.to(outputs))
        results.append([each.float() for each in (outputs, *gradients)])
    assert all(each.abs().max() > 0.01 for each in results[0])
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize("name", ["master-v1", "td-v0"])
def test_a_policy_begins_with_the_value_networks_choices_and_its_values_in_rewards(name, players):
    batch = sg.GameBatch(100, players, seed=0)
    network, values = policy_from(name), compiled_network(model_of(name), batch.rules)
    for _ in range(4 * players):
        batch.step(values(batch.observations, batch.masks).argmax(axis=1))
    logits, found = network(batch.observations, batch.masks)
    chosen, games = logits.argmax(dim=1).numpy(), candidates(values, batch.observations, batch.masks)[0]
    assert np.mean(chosen == values(batch.observations, batch.masks).argmax(axis=1)) > 0.9
    chance, _, score = values.q_values(games, chosen, np.arange(101)).T
    expected = (players * chance - 1) / (players - 1) + 0.02 * (score - games["seats"]["score"][:, 0])
    np.testing.assert_allclose(found.detach(), expected, atol=1e-3)
