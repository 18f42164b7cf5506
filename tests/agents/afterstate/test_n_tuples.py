"""What the n-tuple network reads, beside slow and obvious versions on the planes of `sg.afterstates`."""

import numpy as np
import pytest
import torch
from scipy import ndimage

import silvergold_env as sg
from silvergold_agents.afterstate.inputs import n_tuple_v0, polyominoes
from silvergold_agents.afterstate.inputs.versions import N_TUPLE
from silvergold_agents.afterstate.pooling import keys_of
from silvergold_agents.afterstate.shortlists import games_of
from silvergold_agents.network import NTupleNetwork
from silvergold_env.engine.observation import v0
from tabletop import PLAYERS, positions_of, small_rules, turns

TABLES = [(2, "standard"), (3, "choose"), (1, "tight"), (4, "collect"), (2, small_rules())]


def up_to_symmetry(grid):
    images = [np.rot90(side, turns) for side in (grid, grid.T) for turns in range(4)]
    return min((each.shape, each.tobytes()) for each in images)


@pytest.fixture(scope="module")
def islands():
    """Some afterstates' planes, each with its island's keys."""
    found = []
    for seed, (players, rules) in enumerate(TABLES * 4):
        for game in positions_of(sg.Game(players, rules, seed), seed):
            if not game.is_over:
                turn = game.observe(game.to_move)[None], game.action_mask()[None]
                after = sg.afterstates(*turn, game.rules)
                keys = keys_of(games_of(turn[0], game.rules), after.actions[-1:], np.arange(2), N_TUPLE, game.rules)
                found.append((after.observations[-1], keys.islands[0], game.rules))
    return found


def listed_cells(planes):
    goals = planes[v0.GOAL : v0.SEAT_COUNTS] * planes[v0.FREE]
    return [tuple(cell) for group in (*goals, planes[v0.FREE] - goals.sum(axis=0)) for cell in np.argwhere(group)]


def assert_one_to_one(pairs):
    assert len(pairs) == len(dict(pairs)) == len({key for _, key in pairs}) > 20


def test_a_key_stands_for_one_pattern_with_its_turned_and_mirrored_copies(islands):
    pairs = set()
    for planes, island, _ in islands[::5]:
        for (row, column), keys in zip(listed_cells(planes), island["cell_keys"].tolist(), strict=False):
            marked = np.pad(planes[v0.FREE], 3)[row : row + 7, column : column + 7].copy()
            marked[3, 3] = 2
            corners = (2, 2), (1, 1), (1, 3), (3, 1), (3, 3)
            patterns = [marked[top : top + 3, left : left + 3] for top, left in corners] + [marked[3:4], marked[:, 3:4]]
            pairs |= set(zip(map(up_to_symmetry, patterns), keys, strict=False))
    assert_one_to_one(pairs)


def test_a_small_region_is_known_by_its_outline_and_any_by_its_size(islands):
    pairs = set()
    for planes, island, _ in islands:
        regions, _ = ndimage.label(planes[v0.FREE])
        for cell, context in zip(listed_cells(planes), island["context_of_cell"], strict=False):
            region = regions == regions[cell]
            size, *others = island["context_keys"][slice(*island["first_context_key"][context : context + 2])].tolist()
            assert size == n_tuple_v0._SIZE + region.sum() and bool(others) == (region.sum() <= polyominoes.LARGEST)
            if others:
                pairs.add((up_to_symmetry(region[ndimage.find_objects(region.astype(int))[0]]), others[0]))
    assert_one_to_one(pairs)
    table = polyominoes.hash_table()[0]
    assert set(table["numbers"][table["boards"] > 0]) == set(range(polyominoes.UP_TO[-1]))


def test_the_hand_is_that_of_the_afterstate_in_which_an_earned_card_has_no_name(islands):
    earned = 0
    for planes, island, _ in islands:
        named = [card for card in planes[-1].flat[v0.SLOT_CARD + 1 : v0.SLOT_CARD + 4] if card]
        unnamed = planes[v0.SEAT_COUNTS].flat[v0.CARDS_IN_HAND] - len(named)
        held = island["context_keys"][:3].astype(int) - n_tuple_v0._HELD
        assert sorted(held[held > 0]) == sorted(named) + [17] * unnamed
        earned += unnamed
    assert earned > 10


@pytest.mark.parametrize(("players", "rules"), TABLES)
def test_its_values_do_not_change_when_the_islands_are_turned_or_mirrored(players, rules):
    torch.manual_seed(0)
    network, (observations, masks) = NTupleNetwork(players, rules), turns(players, rules)
    network.drop_policy()
    torch.nn.init.normal_(network.cells, std=0.05)
    after, values = sg.afterstates(observations, masks, rules), []
    for symmetry in sg.SYMMETRIES:
        games = games_of(symmetry.observations(observations), network.rules)
        actions = symmetry.actions(observations[after.games], after.actions)
        values.append(network.compiled().q_values(games, actions, np.searchsorted(after.games, range(len(games) + 1))))
    np.testing.assert_allclose(values, [values[0]] * 8, atol=1e-3)
    assert values[0].std(axis=0).min() > 1e-3


@pytest.mark.parametrize("players", PLAYERS)
def test_no_planes_make_a_key_outside_its_table(players):
    rng, shapes = np.random.default_rng(players), N_TUPLE.weight_shapes
    observations = np.tile(turns(players)[0][:1], (300, 1, 1, 1))
    seats = observations[:, : -v0.PLANES_SHARED]
    seats[:] = rng.integers(128, size=seats.shape) * (rng.random(seats.shape) < rng.random((300, 1, 1, 1)))
    observations[:, -1, :2] = rng.integers(128, size=(300, 2, 8)) * (np.arange(16) < 13).reshape(2, 8)
    observations[:, -1, 3] = rng.integers(128, size=(300, 8))
    games = games_of(observations, sg.Rules())
    games["to_move"] = 0
    keys = keys_of(games, rng.integers(sg.ACTIONS, size=300), np.arange(301), N_TUPLE, sg.Rules())
    assert keys.game_keys.min() >= 0 and keys.game_keys.max() < shapes["game"][0]
    for island in keys.islands:
        contexts = island["context_keys"][: island["first_context_key"][island["contexts"]]]
        assert np.append(island["cell_keys"][: island["first_cell"][-1]], contexts).max() < shapes["cells"][0]
        assert island["goal_keys"].max() < shapes["goals"][0] and island["gate_keys"].max() < shapes["gates"][0]


def test_any_backward_pass_teaches_the_shortlist_the_networks_own_choice():
    torch.manual_seed(0)
    network, (observations, masks) = NTupleNetwork(), (each[1:2] for each in turns())
    games, chosen = games_of(observations, network.rules), np.flatnonzero(masks)[-1:]
    optimiser = torch.optim.Adam([network.shortlist], 0.01)

    def is_candidate():
        return network(observations, masks)[0][0, chosen[0]] > -1000

    assert not is_candidate()
    for _ in range(10):
        optimiser.zero_grad()
        network.teaching_shortlist(torch.zeros(1), games, chosen).sum().backward()
        optimiser.step()
    assert is_candidate()
    network.zero_grad()
    network(observations, masks)[0].max().backward()
    assert network.shortlist.grad.any()
