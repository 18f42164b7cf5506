"""What TD learning teaches, and its loss."""

import numpy as np
import pytest
import torch

import silvergold_env as sg
from silvergold_agents.afterstate.shortlists import games_of
from silvergold_agents.networks.loading import network_of
from silvergold_agents.networks.scoring import with_empty_seats
from silvergold_agents.outcomes import SCORE
from silvergold_agents.registry import model_of
from silvergold_training.td.learners import CompiledLearner
from silvergold_training.td.loss import lambda_returns, outcomes_of, td_loss
from silvergold_training.td.self_play import SAMPLE
from silvergold_training.td.settings import TD
from tabletop import covering, player, typed_game

RULES = sg.Rules()


@pytest.fixture(scope="module")
def network():
    return network_of(model_of("td-v0"), 2, RULES)


def samples_of(network, observations, masks, **settings):
    CompiledLearner(network, TD(**settings), 0).choose(observations, masks, found := np.zeros(len(masks), SAMPLE), True)
    return found


def test_the_outcomes_follow_from_the_final_scores_at_tables_of_every_size():
    sizes, scores = [1, 1, 2, 3, 4], [[52, 0, 0, 0], [40, 0, 0, 0], [-3, -9, 0, 0], [7, 7, 2, 0], [1, 5, 3, 2]]
    games = games_of(np.vstack([with_empty_seats(sg.Game(n).observe(0)[None], 4) for n in sizes]), RULES)
    assert [each[:n].tolist() for each, n in zip(outcomes_of(np.array(scores), games), sizes, strict=True)] == [
        [[1, 52, 52]],
        [[0, 40, 40]],
        [[1, 6, -3], [0, -6, -9]],
        [[0.5, 0, 7], [0.5, 0, 7], [0, -5, 2]],
        [[0, -4, 1], [1, 2, 5], [0, -2, 3], [0, -3, 2]],
    ]


def test_a_move_learns_from_its_own_seats_next_move_and_never_from_the_next_game():
    seats, done = np.array([[0], [1], [0], [1], [0], [1]]), np.array([[False], [False], [False], [True], [False]])
    values, outcomes = np.arange(10.0, 70, 10)[:, None, None].repeat(3, axis=2), np.zeros((5, 1, 2, 3))
    outcomes[3, 0] = [[1] * 3, [2] * 3]
    returns = lambda_returns(outcomes, values, seats, done, 0.25)
    assert returns[:4, 0, SCORE].tolist() == [0.75 * 30 + 0.25 * 1, 0.75 * 40 + 0.25 * 2, 1, 2]


def test_a_move_that_ends_the_game_is_valued_exactly(network):
    game = typed_game(player("aab"), player("aaa"), deck=[])
    [sample] = samples_of(network, game.observe(0)[None], game.action_mask()[None])
    assert sample["actions"][0] == covering(game, "a1 b1") and sample["value"].tolist() == [1, 4, 1]


def test_the_alternatives_are_legal_and_differ_a_turn_later_as_the_network_expects(network):
    batch, found = sg.GameBatch(150, seed=0), []
    for _ in range(26):
        found.append(samples_of(network, batch.observations, batch.masks, candidates=12))
        for sample, mask in zip(found[-1], batch.masks, strict=True):
            tried = sample["actions"][: sample["tried"]]
            assert mask[tried].all() and len(set(tried)) == len(tried)
        batch.step(found[-1]["actions"][:, 0])
    samples = np.concatenate(found, dtype=SAMPLE)
    samples = samples[samples["tried"] == 3]
    moves = samples["game"], samples["actions"][:, :3].ravel(), 3 * np.arange(len(samples) + 1)
    own = network.compiled().q_values(*moves).reshape(-1, 3, 3)
    expected, differences = (own[:, 1:] - own[:, :1]).reshape(-1, 3), samples["differences"][:, 1:3].reshape(-1, 3)
    assert (expected * differences).sum(axis=0) / (expected**2).sum(axis=0) == pytest.approx([1, 1, 1], abs=0.2)


def test_the_loss_of_the_differences_ignores_what_a_turns_moves_have_in_common():
    is_tried, returns, differences = np.tri(3, dtype=bool), np.zeros((3, 3), "f4"), np.zeros((3, 3, 3), "f4")

    def losses(outputs):
        return [each.item() for each in td_loss(outputs, returns, differences, is_tried)[1].values()]

    outputs = torch.zeros(6, 3)
    value, difference = losses(outputs)
    outputs[:, SCORE] += 2
    assert difference == 0 and losses(outputs) == pytest.approx([value + 2, 0])
    outputs[2, SCORE] += 1
    assert losses(outputs) == pytest.approx([value + 2, 0.5 * 0.5 / 3])
    differences[1, 1, SCORE] = 16
    assert losses(outputs) == pytest.approx([value + 2, 0])
