"""The targets and the loss by which `master`'s network learns."""

import numpy as np
import pytest
import torch

import silvergold_env as sg
from silvergold_agents.afterstate.logits import Utilities
from silvergold_agents.afterstate.network import ValueNetwork
from silvergold_agents.networks.loading import set_weights
from silvergold_agents.outcomes import SCORE
from silvergold_agents.registry import model_of
from silvergold_env.game.seeds import derive_seed
from silvergold_training.afterstate.experience import self_play
from silvergold_training.afterstate.loss import losses_of

RULES = sg.Rules()


@pytest.fixture(scope="module")
def values():
    return Utilities(model_of("master-v1").weights, RULES)


@pytest.mark.parametrize("players", [1, 2, 3])
def test_with_a_lambda_of_1_a_move_that_was_played_gets_its_games_final_score(values, players):
    samples = self_play(values.weights, players, RULES, 1, 1.0, seed=players)
    game = sg.Game._of(samples["game"][-1:].copy(), RULES, None)
    game.play(samples["actions"][-1, 0])
    assert game.is_over
    assert samples["targets"][:, 0, SCORE].tolist() == [game.scores()[seat] for seat in samples["game"]["to_move"]]


def test_the_alternatives_are_legal_and_their_targets_follow_the_networks_own_differences(values):
    samples = self_play(values.weights, 2, RULES, 3000, 0.5, derive_seed(0, "alternatives"))
    samples = samples[samples["tried"] == 3]
    for sample in samples[:50, None]:
        assert set(sample["actions"][0]) <= set(sg.Game._of(sample["game"].copy(), RULES, None).legal_actions())
    own = values.q_values(samples["game"], samples["actions"].ravel(), 3 * np.arange(len(samples) + 1)).reshape(
        -1, 3, 3
    )
    expected, found = ((each[:, 1:] - each[:, :1]).reshape(-1, 3) for each in (own, samples["targets"]))
    slopes = (expected * found).sum(axis=0) / (expected**2).sum(axis=0)
    assert slopes == pytest.approx([1, 1, 1], abs=0.15)
    # On cards of their own, the difference of two targets would be noisier than either.
    assert ((found - expected).std(axis=0) < (samples["targets"] - own)[:, 0].std(axis=0)).all()


def test_the_loss_of_the_differences_ignores_what_a_turns_moves_have_in_common(values):
    samples, network = self_play(values.weights, 2, RULES, 200, 0.5, seed=0), ValueNetwork()
    set_weights(network, model_of("master-v1").weights)
    before = losses_of(network, samples, RULES)
    samples["targets"][:, :, SCORE] += 30
    shifted = losses_of(network, samples, RULES)
    samples["targets"][:, 1, SCORE] += 30
    apart = losses_of(network, samples, RULES)
    torch.testing.assert_close((shifted[1], apart[0]), (before[1], shifted[0]), atol=1e-4, rtol=1e-4)
    assert shifted[0] > before[0] + 0.5 and apart[1] > shifted[1] + 0.5
