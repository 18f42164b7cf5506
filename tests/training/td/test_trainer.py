from pathlib import Path

import numpy as np
import pytest

import silvergold_agents
import silvergold_env as sg
from runs import metrics, outcome
from silvergold_agents.arena import play_match
from silvergold_agents.registry import model_of
from silvergold_training import Config, train
from tabletop import small_rules, turns

pytestmark = pytest.mark.filterwarnings("ignore::silvergold_agents.UntrainedRulesWarning")
OWN = "own_values:GoalNetwork"


@pytest.fixture(autouse=True)
def _examples(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "training")


def tiny(**changes):
    section = {"games": 12, "moves": 12, "minibatch": 48}
    config = {"algorithm": "td", "steps": 576, "td": section, "evaluation": {"every": 288, "games": 4}}
    return Config.load(config).changed(changes)


@pytest.mark.parametrize(
    "changes",
    [
        {"players": [2, 1, 4], "rules": ["standard", "collect"], "opponent": ["self", "pool", "greedy"]},
        {"rules": small_rules().to_dict(), "td.alternatives": 7, "td.deals": 2},
        {"network": OWN, "players": [2, 3], "rules": small_rules().to_dict(), "opponent": "random"},
        pytest.param({"workers": 2}, marks=pytest.mark.slow),
    ],
    ids=["a league at many tables", "shapes of one's own", "a network of one's own", "two workers"],
)
def test_a_run_that_is_stopped_and_resumed_equals_one_run(changes, tmp_path):
    config = tiny(**changes)
    train(config, tmp_path / "stopped", quiet=True, callback=lambda progress: progress.steps < 288)
    assert metrics(tmp_path / "stopped")[-1]["steps"] == "288"
    train(out=tmp_path / "stopped", resume=True, quiet=True)
    assert outcome(tmp_path / "stopped") == outcome(train(config, tmp_path / "through", quiet=True))


@pytest.mark.parametrize(
    ("network", "steps", "least"), [("n-tuple", 30_000, 0.7), pytest.param(OWN, 30_000, 0.7, marks=pytest.mark.slow)]
)
def test_it_learns_to_beat_greedy_from_random_weights(network, steps, least, tmp_path):
    rules = sg.Rules(land=24, goals={"star": 4, "moon": 5, "heart": 6, "crown": 7})
    learning = {"steps": steps, "td.games": 32, "td.epochs": 2, "td.minibatch": 128, "evaluation.every": steps}
    measuring = {"evaluation.games": 400, "evaluation.opponents": "greedy"}
    first, *_, last = metrics(train(tiny(network=network, rules=rules, **learning, **measuring), tmp_path, quiet=True))
    assert float(first["share/greedy"]) < 0.6 and float(last["share/greedy"]) > least


@pytest.mark.parametrize(
    ("start", "algorithm", "kind"),
    [("master-v1", "td", "afterstate-policy"), ("td-v0", "td", "n-tuple"), ("td-v0", "ppo", "n-tuple")],
)
def test_a_run_goes_on_from_a_shipped_value_network(start, algorithm, kind, tmp_path):
    section = {"games": 12, "moves": 12, "minibatch": 48, "learning_rate": 1e-5}
    config = {"algorithm": algorithm, algorithm: section, "start_from": start, "steps": 144}
    run = train(config | {"evaluation": {"opponents": []}}, tmp_path, quiet=True)
    model = model_of(run)
    assert model.kind == kind and model.weights["rewards"].any() == (algorithm == "ppo")
    assert 0 < np.abs(model.weights["own"] - model_of(start).weights["own"]).max() < 1e-3
    assert play_match([run, "heuristic"], 200).agents[0].share > 0.62
    observations, masks = turns()
    assert masks[range(len(masks)), silvergold_agents.load(f"{run}+search:2").act(observations, masks)].all()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"network": "island"}, "cannot train the kind 'island'; choose from n-tuple"),
        ({"network": "own_training:Network"}, "no subclass of silvergold_agents.network.ValueNetwork"),
        ({"network": "own_training:OneValue"}, r"must return a tensor of shape \(m, 3\)"),
        ({"start_from": "planes-v0"}, "cannot go on from"),
        ({"reward.score": 1}, "reward has no effect"),
        ({"network": OWN, "td.alternatives": 1}, "td.alternatives has no effect"),
        ({"players": 4, "rules": {"deck": {"I2": 10}}}, "cards"),
    ],
)
def test_what_it_cannot_train_is_refused_before_anything_is_written(changes, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        train(tiny(**changes), tmp_path / "run", quiet=True)
    assert not (tmp_path / "run").exists()
