"""Each row of the table of kinds says what is true of its models."""

import subprocess
import sys

import numpy as np
import pytest
import torch

import silvergold_agents
import silvergold_env as sg
from released import turns
from silvergold_agents.kinds import KINDS, OWN, TRAINABLE, kind_named, kind_of
from silvergold_agents.network import IslandNetwork
from silvergold_agents.networks.loading import build_network, model_file, settings_of
from silvergold_agents.networks.scoring import score_moves
from silvergold_agents.registry import model_of


@pytest.mark.parametrize("name", TRAINABLE)
def test_a_kind_is_built_saved_and_played_as_its_row_says(name, tmp_path):
    torch.manual_seed(0)
    kind, network, asked = KINDS[name], build_network(name, {}, 2, sg.Rules()), turns(2, "standard")
    assert kind_of(network) is kind is kind_named(name) and settings_of(network) == kind.read_settings({})
    scores = score_moves(network, *asked)
    first_turn = scores.q_values(np.arange(scores.first_move[1]))
    assert (len(first_turn.unique()) > 1) == kind.has_q_head

    model_file(network, [(2, sg.Rules())]).save(path := tmp_path / "model.safetensors")
    logits = scores.all_logits()
    torch.testing.assert_close(logits[range(3), silvergold_agents.load(path).act(*asked)], logits.amax(dim=1))
    with pytest.raises(ValueError, match="nonsense"):
        kind.read_settings({"nonsense": 1})


def test_settings_are_checked_without_torch():
    script = """
import sys
sys.modules["torch"] = None
from silvergold_agents.kinds import KINDS
assert [kind.read_settings({}) for kind in KINDS.values()]
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_policy_starts_from_a_value_network_and_no_other_kind_does():
    master = model_of("master-v1")
    assert "preference" in KINDS["afterstate-policy"].weights_from(master)
    with pytest.raises(ValueError, match="island cannot start from one of the kind afterstate"):
        KINDS["island"].weights_from(master)


class Deeper(IslandNetwork):
    def __init__(self, players, rules, width=32, more=1):
        super().__init__(players, rules, width, 1 + more)


class Fixed(IslandNetwork):
    def __init__(self, players, rules):
        super().__init__(players, rules, 8)


def test_a_subclass_is_the_users_own_and_is_stored_with_what_built_it():
    assert kind_of(Fixed(2, "standard")) is OWN is kind_named("mine:Fixed")
    assert settings_of(Fixed(2, "standard")) == {}
    assert settings_of(Deeper(players=2, rules="standard", width=8, more=2)) == {"width": 8, "more": 2}
    assert settings_of(Deeper(2, "standard", 8, 0)) == {"width": 8}
