import numpy as np
import pytest
import torch
from torch.nn import functional

import silvergold_env as sg
from silvergold_agents.afterstate.inputs.counts_v0 import COUNTS
from silvergold_agents.frozen.placement_v0.compiled import PlacementForward
from silvergold_agents.frozen.placement_v0.features import CARD_KEYS
from silvergold_agents.frozen.placement_v0.network import PlacementNetwork, sum_bags
from silvergold_agents.frozen.placement_v0.settings import PlacementSettings, encode
from silvergold_agents.networks.loading import set_weights, weights_of
from silvergold_agents.registry import model_of
from tabletop import PLAYERS, after, covering, player, position, turns, typed_game

NAMES = [count.name for count in COUNTS]


def scrambled(network):
    torch.manual_seed(0)
    for weights in network.parameters():
        torch.nn.init.normal_(weights, std=0.1)
    return network


def assert_twins_agree(network, observations, masks):
    expected = network(torch.tensor(observations), torch.tensor(masks))[0].detach().numpy()
    found = PlacementForward(weights_of(network), network.rules, network.settings)(observations, masks)
    np.testing.assert_allclose(found[masks == 1], expected[masks == 1], atol=1e-3, rtol=1e-4)
    assert found[masks == 1].std() > 0.1 and (expected[masks == 0] < -1e8).all()


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"details": True},
        {"trunk_layers": 2},
        {"patterns": "plain", "width": 64},
        {"patterns": "none", "coverage": False},
    ],
)
def test_the_forward_pass_without_torch_agrees_with_torch(settings):
    assert_twins_agree(scrambled(PlacementNetwork(**settings)), *turns())


@pytest.mark.parametrize("rules", sg.PRESETS)
@pytest.mark.parametrize("players", PLAYERS)
def test_ppo_plays_as_its_torch_network_would(rules, players):
    model = model_of("ppo-v0")
    set_weights(network := PlacementNetwork(rules, **model.settings), model.weights)
    assert_twins_agree(network, *turns(players, rules))


def test_compiled_bags_and_their_gradient_agree_with_embedding_bag():
    table, direction = torch.randn(10, 64, requires_grad=True), torch.randn(4, 64)
    keys, starts = np.array([1, 1, 9, 0, 4, 1], np.int32), np.array([0, 3, 3, 5, 6])
    expected = functional.embedding_bag(torch.tensor(keys).long(), table, torch.tensor(starts[:-1]), mode="sum")
    results = sum_bags(table, keys, starts), expected
    torch.testing.assert_close(*results)
    torch.testing.assert_close(*(torch.autograd.grad(result, table, direction) for result in results))


def changes_of(game, action):
    inputs = encode(game.observe(game.to_move)[None], game.action_mask()[None], game.rules, PlacementSettings())
    return dict(zip(NAMES, inputs.changes[inputs.actions.tolist().index(action)], strict=True))


def test_the_outlook_sees_a_goal_completed_and_one_walled_in():
    game = typed_game(player("baa./~~bb", hand=["I3"]), drawn="I2")
    changes = changes_of(game, covering(game, "b1 c1"))
    expected = {
        "score": 4,
        "open_goals": -1,
        "dead_points": 3,
        "isolated": 1,
        "free_cells": -2,
        "hand_cards_that_fit": -1,
    }
    assert {name: changes[name] for name in expected} == expected


@pytest.mark.parametrize("rules", sg.PRESETS)
def test_the_outlooks_change_of_score_is_the_games(rules):
    game = after(9, rules=rules)
    for action in game.legal_actions():
        (played := game.clone()).play(action)
        assert changes_of(game, action)["score"] == played.scores()[game.to_move] - game.scores()[game.to_move]


def test_a_turned_or_mirrored_island_gets_the_same_logits():
    network, data = scrambled(PlacementNetwork(details=True)), sg.Game(1, seed=2).to_dict()
    grid, found = np.array([list(row) for row in data["players"][0]["island"]]), []
    for image in (grid, np.rot90(grid), grid[::-1]):
        entry = data["players"][0] | {"island": ["".join(row) for row in image]}
        game = sg.Game.from_dict(position(entry, drawn=data["drawn"], deck=data["deck"]))
        found.append(network.score_moves(game.observe(0)[None]).logits.sort().values)
    torch.testing.assert_close(found[1:], [found[0]] * 2, atol=1e-4, rtol=1e-4)


def test_the_critic_gives_a_move_the_same_value_alone_and_among_all():
    scores = scrambled(PlacementNetwork()).score_moves(*turns())
    last = scores.first_move[1:] - 1
    torch.testing.assert_close(
        scores.q_values(last), scores.q_values(np.arange(len(scores.logits)))[last], atol=1e-4, rtol=1e-4
    )


@pytest.mark.parametrize("settings", [PlacementSettings(), PlacementSettings(details=True)], ids=["plain", "details"])
def test_a_moves_keys_lead_from_the_patterns_before_it_to_those_after_it(settings):
    """With one kind of card and no hand, a move changes nothing else that the keys depend on."""

    def read(game):
        inputs = encode(game.observe(0)[None], game.action_mask()[None], game.rules, settings)
        return inputs, np.bincount(inputs.all_cells()[0], minlength=settings.pattern_count)

    game = sg.Game(1, sg.Rules(hand_rule="drawn", deck={"L3": 40}), seed=3)
    for _ in range(6):
        inputs, before = read(game)
        move = len(inputs.actions) // 2
        keys = inputs.keys[inputs.first_key[move] + 1 : inputs.first_key[move + 1]] - CARD_KEYS
        made, unmade = np.bincount(keys, minlength=2 * len(before)).reshape(2, -1)
        game.play(inputs.actions[move])
        assert made.any() and (before + made - unmade)[1:].tolist() == read(game)[1][1:].tolist()
