"""The afterstate networks: their compiled kernels beside torch, and one version beside the other."""

import numpy as np
import pytest
import torch

import silvergold_agents
import silvergold_env as sg
from silvergold_agents.afterstate.compiled import widen
from silvergold_agents.afterstate.inputs.encoding import encode
from silvergold_agents.afterstate.inputs.shortlist_v1 import shortlists
from silvergold_agents.afterstate.layers import POINTS_SCALE, POOL_SCALE, new_q_values
from silvergold_agents.afterstate.logits import AfterstateLogits, Utilities
from silvergold_agents.afterstate.network import PoolIslands, ValueNetwork, last_layer_of, outcomes_of
from silvergold_agents.afterstate.policy import policy_weights
from silvergold_agents.frozen.master_v0.agent import q_values_of_turn
from silvergold_agents.frozen.master_v0.network import pack_weights
from silvergold_agents.network import AfterstatePolicy
from silvergold_agents.networks.loading import set_weights
from silvergold_agents.networks.scoring import with_empty_seats
from silvergold_agents.registry import model_of
from silvergold_env.game.lookup_tables import card_table
from tabletop import PLAYERS, turns

TABLES = pytest.mark.parametrize(
    ("rules", "players"), [(rules, players) for rules in sg.PRESETS for players in PLAYERS]
)


def policy_of(weights, rules="standard"):
    set_weights(network := AfterstatePolicy(rules), weights)
    return network


@TABLES
def test_masters_compiled_values_agree_with_torch(rules, players):
    weights, rules = model_of("master-v1").weights, sg.Rules.load(rules)
    games, first_move, _, actions, _ = shortlists(*turns(players, rules), rules)
    set_weights(network := ValueNetwork(), weights)
    outputs = outcomes_of(network, last_layer_of(network, encode(games, actions, first_move, rules))).detach()
    expected = torch.cat([outputs[:, :1].sigmoid(), outputs[:, 1:] * POINTS_SCALE], dim=1)
    np.testing.assert_allclose(Utilities(weights, rules).q_values(games, actions, first_move), expected, atol=1e-3)


@TABLES
def test_a_network_of_version_0_keeps_its_values_as_one_of_version_1(rules, players):
    weights, rules = model_of("master-v0").weights, sg.Rules.load(rules)
    turn = silvergold_agents.load("search", players, rules)._read(*(array[2] for array in turns(players, rules)))
    expected = new_q_values()[: len(turn.actions)]
    q_values_of_turn(turn.root, card_table(rules), pack_weights(weights), turn.moves, expected)
    found = Utilities(widen(weights), rules).q_values(turn.root, turn.actions, np.array([0, len(expected)]))
    np.testing.assert_allclose(found, expected, atol=1e-3)


@TABLES
def test_ppo_plays_as_its_torch_network_would_beside_empty_seats(rules, players):
    weights, (observations, masks) = model_of("ppo-v1").weights, turns(players, rules)
    expected = policy_of(weights, rules)(with_empty_seats(observations, 4))[0].detach().numpy()
    found = AfterstateLogits(weights, sg.Rules.load(rules))(observations, masks)
    np.testing.assert_allclose(found[masks == 1], expected[masks == 1], atol=0.01, rtol=1e-4)
    assert np.isneginf(found[masks == 0]).all() and (expected[masks == 0] < -1e8).all()


def test_compiled_island_pooling_and_its_gradient_agree_with_plain_torch():
    torch.manual_seed(0)
    network, (games, first_move, *_) = ValueNetwork(), (listed := shortlists(*turns(), sg.Rules()))
    islands = encode(games, listed.actions, first_move, sg.Rules()).islands[::7]
    cells, gates, goals = tables = network.cells, network.gates, network.goals
    plain = []
    for island, [older] in zip(islands, islands["v0"], strict=True):
        keys = np.hstack([older["cell_keys"], island["cell_keys"]])[: older["first_cell"][-1]]
        vectors = (cells[keys].sum(1) + cells[island["context_keys"]].sum(0)).relu()
        by_goal = torch.stack([part.sum(0) for part in vectors.split(np.diff(older["first_cell"]).tolist())])[:-1]
        shifts = goals[older["goal_keys"]].sum(1) + goals[island["goal_keys"]]
        gated, dense = (by_goal * gates[older["goal_keys"][:, 0]] + shifts).relu(), [*older["dense"], *island["dense"]]
        plain.append(torch.cat([gated.sum(0) * POOL_SCALE, vectors.sum(0) * POOL_SCALE, torch.tensor(dense)]))
    results = PoolIslands.apply(islands.copy(), *tables), torch.stack(plain)
    direction = torch.randn(results[0].shape)
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(
        *(torch.autograd.grad(result, tables, direction) for result in results), atol=1e-4, rtol=1e-4
    )


@pytest.mark.parametrize("players", [2, 3])
def test_a_policy_begins_with_the_value_networks_choices_and_its_values_in_rewards(players):
    values, batch = model_of("master-v1").weights, sg.GameBatch(100, players, seed=0)
    network, utilities = policy_of(policy_weights(values)), Utilities(values, batch.rules)
    for _ in range(4 * players):
        batch.step(utilities(batch.observations, batch.masks).argmax(axis=1))
    logits, found = network(batch.observations, batch.masks)
    chosen, games = logits.argmax(dim=1).numpy(), shortlists(batch.observations, batch.masks, batch.rules).games
    assert np.mean(chosen == utilities(batch.observations, batch.masks).argmax(axis=1)) > 0.9
    chance, _, score = utilities.q_values(games, chosen, np.arange(101)).T
    expected = (players * chance - 1) / (players - 1) + 0.02 * (score - games["seats"]["score"][:, 0])
    np.testing.assert_allclose(found.detach(), expected, atol=1e-3)
