import itertools

import numpy as np
import pytest
import torch
from torch import nn

import silvergold_env as sg
from released import turns
from silvergold_agents.island import geometry
from silvergold_agents.network import IslandNetwork, PlacementHead, PlaneEncoder
from silvergold_agents.networks.scoring import score_moves
from tabletop import PLAYERS, after, position

OWN = sg.Rules(shapes={"dot": "#", "hook": "#.../####"}, deck={"dot": 10, "hook": 10, "L3": 10})


def scrambled(*arguments, **settings):
    torch.manual_seed(0)
    network = IslandNetwork(*arguments, **settings)
    for weights in network.parameters():
        nn.init.normal_(weights, std=0.1)
    return network


def tensors(players=2, rules="standard"):
    observations, masks = turns(players, rules)
    return torch.tensor(observations).float(), torch.tensor(masks).bool()


@pytest.mark.parametrize(("players", "rules"), [*zip(itertools.cycle(PLAYERS), sg.PRESETS), (2, OWN)])
def test_a_game_gets_the_same_outputs_alone_and_in_a_batch(players, rules):
    network, (observations, masks) = scrambled(players, rules, depth=2), tensors(players, rules)
    logits, values = network(observations, masks)
    assert logits.shape == masks.shape and values.shape == (len(masks),)
    assert (logits[~masks] < -1e8).all() and logits[masks].std() > 0.01 and values.std() > 0
    for game in range(0, len(masks), 3):
        alone = network(observations[game : game + 1], masks[game : game + 1])
        torch.testing.assert_close(alone, (logits[game : game + 1], values[game : game + 1]), atol=1e-4, rtol=1e-4)


def test_the_fast_ways_agree_with_forward_and_every_weight_learns():
    network, (observations, masks) = scrambled(2, "collect"), tensors(2, "collect")
    logits, values = network(observations, masks)
    with torch.no_grad():
        scores = score_moves(network, observations.to(torch.int8), masks)
        with torch.autocast("cpu", torch.bfloat16):
            rounded = network(observations, masks)
    torch.testing.assert_close((scores.all_logits(), scores.values()), (logits, values), atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(rounded, (logits, values), atol=0.1, rtol=0.05)
    (logits[masks].sum() + values.sum()).backward()
    assert [name for name, weights in network.named_parameters() if not weights.grad.any()] == []


@pytest.mark.parametrize("rules", ["standard", OWN])
def test_a_footprint_is_the_cells_that_the_engine_covers_and_those_beside_them(rules):
    game, footprints = sg.Game(1, rules, seed=1), geometry.footprints(sg.Rules.load(rules))
    for name in game.rules.deck:
        game = sg.Game.from_dict({**game.to_dict(), "drawn": name})
        card = 1 + list(game.rules.cards).index(name)
        for action in [action for action in game.legal_actions() if action < geometry.PLACEMENTS][::7]:
            covered = {divmod(cell, 8) for cell in game.cells(action)}
            expected = {}
            for row, column in np.ndindex(8, 8):
                touches = sum(abs(row - down) + abs(column - right) == 1 for down, right in covered)
                if touches or (row, column) in covered:
                    expected[8 * row + column] = 0 if (row, column) in covered else min(touches, 2)
            found = dict(divmod(entry, geometry.ROLES) for entry in footprints[card * geometry.PLACEMENTS + action])
            found.pop(geometry.OFF_BOARD, None)
            assert found == expected


def test_a_turned_or_mirrored_island_gets_the_same_logits():
    network, data = scrambled(1, depth=2), sg.Game(1, seed=2).to_dict()
    grid, found = np.array([list(row) for row in data["players"][0]["island"]]), []
    for image in (grid, np.rot90(grid), grid[::-1]):
        entry = data["players"][0] | {"island": ["".join(row) for row in image]}
        game = sg.Game.from_dict(position(entry, drawn=data["drawn"], deck=data["deck"]))
        found.append(network(game.observe(0)[None], game.action_mask()[None])[0].sort().values)
    torch.testing.assert_close(found[1:], [found[0]] * 2, atol=1e-4, rtol=1e-4)


def test_the_order_of_the_goals_means_nothing():
    network, (observations, masks) = scrambled(), tensors()
    names, order = [plane.name for plane in sg.observation_planes(2)], torch.randperm(8)
    first, table, reordered = names.index("seat_0/goal_0"), names.index("seat_0/seat_table"), observations.clone()
    reordered[:, first : first + 8] = observations[:, first + order]
    reordered[:, table, :3] = observations[:, table, :3, order]
    torch.testing.assert_close(network(reordered, masks), network(observations, masks), atol=1e-4, rtol=1e-4)


def test_a_full_island_has_a_value_and_may_strike():
    game = sg.Game(1, seed=0)
    observation, mask = game.observe(0)[None].copy(), np.arange(sg.ACTIONS)[None] == sg.STRIKE
    observation[0, 1], observation[0, 0] = observation[0, 0], 0
    for is_learning in (True, False):
        with torch.set_grad_enabled(is_learning):
            logits, values = scrambled(1)(observation, mask)
        assert logits.argmax() == sg.STRIKE and values.isfinite().all()


def test_anyones_trunk_can_sit_between_the_parts():
    observations, masks = tensors()
    encoding = PlaneEncoder(width=16)(observations)
    image = encoding.image()
    assert image.shape == (len(masks), 16, 8, 8) and torch.equal(image.any(dim=1), observations[:, 0] == 1)
    torch.testing.assert_close(encoding.with_image(image).cells, encoding.cells)
    trunk = nn.Conv2d(16, 16, 3, padding=1)
    logits, _ = PlacementHead("standard", width=16)(encoding.with_image(trunk(image)), masks)
    logits[masks].square().sum().backward()
    assert trunk.weight.grad.any()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda planes, masks: (planes / torch.tensor(sg.observation_space(2).high), masks), "not scaled"),
        (lambda planes, masks: (planes * torch.nan, masks), "not nan"),
        (lambda planes, masks: (planes[0], masks[0]), r"pass observation\[None\]"),
        (lambda planes, masks: (planes.permute(0, 2, 3, 1), masks), r"shape \(n, planes, 8, 8\)"),
        (lambda planes, masks: (planes, masks[:1]), "masks must have the shape"),
        (lambda planes, masks: (planes, masks.float().log()), "mask of 0 and -inf"),
        (lambda planes, masks: (planes, ~masks), "mark the illegal actions"),
    ],
)
def test_altered_inputs_are_refused_with_the_cause(change, cause):
    with pytest.raises(ValueError, match=cause):
        IslandNetwork()(*change(*tensors()))


@pytest.mark.parametrize("backend", ["eager", pytest.param("inductor", marks=pytest.mark.slow)])
def test_it_compiles_as_one_graph_with_the_same_outputs_and_gradients(backend):
    network, game = scrambled(), after(9)
    compiled = torch.compile(network, backend=backend, fullgraph=True, dynamic=True)
    other = torch.tensor(game.observe(game.to_move)).float(), torch.tensor(game.action_mask()).bool()
    for observations, masks in (tensors(), [each.expand(2, *each.shape).contiguous() for each in other]):
        results = []
        for each in (compiled, network):
            logits, values = each(observations, masks)
            gradient = torch.autograd.grad(logits[masks].mean() + values.mean(), network.encoder.ring.weight)
            results.append((logits, values, gradient))
        torch.testing.assert_close(*results, atol=1e-3, rtol=1e-3)
