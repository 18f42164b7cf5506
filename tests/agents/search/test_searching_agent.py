"""`NAME+search`, and the rollouts behind it."""

import dataclasses
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import silvergold_agents
import silvergold_env as sg
from released import turns
from silvergold_agents.arena import play_match
from silvergold_agents.model_file import Objective
from silvergold_agents.network import IslandNetwork
from silvergold_agents.registry import resolve
from silvergold_agents.search.network_rollouts import NetworkRollouts
from silvergold_env.game.planning import rebuilt_records
from silvergold_training import Config, save_model

pytestmark = pytest.mark.filterwarnings("ignore::silvergold_agents.UntrainedRulesWarning")

FORMATS = Path(__file__).parents[2] / "formats"


class FirstMove:
    """Plays the first allowed move, and values a position by its free land."""

    def __call__(self, observations, masks):
        return np.where(masks, -np.arange(sg.ACTIONS), -np.inf)

    def values(self, observations, masks):
        return observations[:, 0].sum(axis=(1, 2)) / 100


@pytest.mark.parametrize("depth", [1, 2, 9])
@pytest.mark.parametrize("players", [1, 2, 3])
def test_a_rollout_pays_what_the_game_would_and_ends_with_the_movers_own_value(players, depth):
    rules = sg.Rules(land=24, goals={"star": 3, "moon": 5}, deck={"I2": 18})  # one kind of card leaves nothing hidden
    game, network = sg.Game(players, rules, seed=1), FirstMove()
    roots, actions = rebuilt_records(game.observe(game.to_move)[None], rules, 0), np.array(game.legal_actions()[:6])
    expected = []
    for action in actions:
        played, seat, paid = game.clone(), game.to_move, 0.0
        for move in range(depth * players):
            if not played.is_over:
                before = played.scores()[seat]
                played.play(played.legal_actions()[0] if move else action)
                paid += 0.9 ** (move // players) * 0.1 * (played.scores()[seat] - before)
                last = move
        if played.is_over:
            scores = np.array(played.scores())
            share = (scores[seat] == scores.max()) / (scores == scores.max()).sum()
            paid += (
                0.9 ** (last // players)
                * 2
                * (scores[0] / 8 if players == 1 else (players * share - 1) / (players - 1))
            )
        else:
            paid += 0.9**depth * network.values(played.observe(seat)[None], None)[0]
        expected.append(paid)
    zeros = np.zeros(len(actions), np.int64)
    found = NetworkRollouts(network, rules, Objective(0.1, 2, 0.9), depth)(
        roots, np.zeros(1, "u8"), zeros, actions, zeros
    )
    np.testing.assert_allclose(found, expected)


@pytest.mark.slow
def test_search_makes_the_shipped_network_stronger():
    match = play_match(["ppo-v0+search:32", "ppo-v0"], 100, purpose="tuning")
    assert match.agents[0].margin > 0 and match.agents[0].share > 0.5


@pytest.mark.parametrize(("players", "rules"), [(1, "choose"), (2, "standard"), (4, "collect")])
def test_it_keeps_to_a_narrowed_mask_and_answers_alike_alone_in_a_batch_and_as_a_copy(players, rules):
    agent, (observations, masks) = silvergold_agents.load("Planes+Search:16", players, rules), turns(players, rules)
    masks[0, masks[0].argmax()] = 0
    actions = agent.act(observations, masks)
    assert masks[np.arange(3), actions].all()
    twin = pickle.loads(pickle.dumps(resolve("planes+search:16")))(players=players, rules=rules, seed=0)
    assert twin.act(observations[1:2], masks[1:2])[0] == actions[1]
    assert agent.analyse(observations[2], masks[2], top=1)[0].action == actions[2]


def test_a_run_of_the_first_release_searches_with_the_reward_in_its_config(tmp_path):
    run = shutil.copytree(FORMATS / "run-1", tmp_path / "run")
    assert resolve(f"{run}+search").model.objective == Config.load(run / "config.yaml").objective
    (run / "config.yaml").unlink()
    with pytest.raises(ValueError, match=r"must know what the value of .* predicts"):
        resolve(f"{run}+search")


def test_a_saved_network_searches_with_the_objective_that_was_named(tmp_path):
    save_model(IslandNetwork(), tmp_path / "net.safetensors", objective={"score": 1, "outcome": 0})
    assert resolve(f"{tmp_path / 'net.safetensors'}+search").model.objective == (1, 0, 1)


def test_a_folder_whose_name_ends_like_the_suffix_is_still_that_folder(tmp_path):
    assert resolve(str(shutil.copytree(FORMATS / "run-1", tmp_path / "with+search"))).simulations == 0


def test_a_config_still_names_the_code_that_a_searching_opponent_imports():
    assert Config(opponent="runs/own@mine:Net+search:8").imports == ["mine:Net"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("heuristic+search", "with a policy and a value, and heuristic is none"),
        ("master+search", "with a policy and a value, and master is none"),
        ("ppo+search:1", "simulations of .search must be a whole number from 2"),
        ("ppo+search:many", "simulations of .search must be a whole number"),
        ("pop+search", "no agent, model file or run folder is named 'pop'"),
    ],
)
def test_what_cannot_search_is_refused_with_the_cause(name, cause):
    with pytest.raises(ValueError, match=cause):
        resolve(name)


def test_a_users_model_searches_alike_whatever_the_units_of_its_reward(tmp_path):
    model, asked, found = resolve("planes-v0").model, turns(2, "standard"), []
    for factor in (2, 1024):
        weights = {
            name: array * (factor if name.startswith("head.value.3") else 1) for name, array in model.weights.items()
        }
        objective = Objective(factor * model.objective.score, factor * model.objective.outcome)
        dataclasses.replace(model, weights=weights, objective=objective).save(path := tmp_path / "model.safetensors")
        agent = silvergold_agents.load(f"{path}+search:16")
        found.append(agent._search(list(map(agent._read, *asked))).policy)
    np.testing.assert_allclose(*found, atol=1e-4)
