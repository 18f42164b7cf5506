import itertools
import json
import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import own_training
import silvergold_agents
import silvergold_env as sg
from own_training import tiny
from runs import metrics
from silvergold_agents.arena import play_match
from silvergold_agents.network import PlacementNetwork
from silvergold_agents.registry import model_of
from silvergold_env.io import files
from silvergold_training import Config, save_model, train
from tabletop import PLAYERS


def test_a_short_run_learns_to_beat_greedy_and_leaves_its_record(tmp_path):
    command = ["train", "--steps", "4e4", "--out", "my run", "--set", "evaluation.games=200", "--set", "ppo.games=64"]
    done = subprocess.run(
        [sys.executable, "-m", "silvergold_app", *command], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    run = tmp_path / "my run"
    first, *_, last = metrics(run)
    assert float(first["share/greedy"]) < 0.9 < float(last["share/greedy"])
    assert play_match([run, "greedy"], 200).agents[0].low > 0.85
    assert "against heuristic" in done.stderr and f"arena {files.as_typed(f'.{os.sep}my run')} heuristic" in done.stdout
    assert Config.load(run / "config.yaml").steps == 40_000
    (start,) = json.loads((run / "run.json").read_text())["starts"]
    assert start["command"][1:] == command and start["versions"]["torch"].startswith(torch.__version__.split("+")[0])
    logged = EventAccumulator(str(run / "tensorboard")).Reload().Scalars("share/greedy")
    assert logged[-1].value == pytest.approx(float(last["share/greedy"]))
    assert np.array(Image.open(run / "learning_curve.png")).std() > 10


@pytest.mark.parametrize(
    ("rules", "players"),
    [*zip(sg.PRESETS, itertools.cycle(PLAYERS)), (sg.Rules(shapes={"dot": "#"}, deck={"dot": 20}), 2)],
)
def test_every_preset_and_table_size_trains(rules, players, tmp_path):
    run = train(tiny(rules=rules, players=players), tmp_path, quiet=True)
    assert model_of(str(run)).trained_for == [(players, sg.Rules.load(rules))]
    assert all(np.isfinite(float(figure)) for figure in metrics(run)[-1].values() if figure)
    assert play_match([run, "random"], 8, players, rules).agents[0].games >= 8


@pytest.mark.slow
def test_the_planes_config_learns_to_beat_greedy_from_the_planes(tmp_path):
    changes = {"steps": 30_000, "ppo.games": 64, "ppo.minibatch": 128, "evaluation.opponents": []}
    run = train(Config.load("planes").changed(changes), tmp_path, quiet=True)
    assert model_of(str(run)).kind == "island"
    assert play_match([run, "greedy"], 200).agents[0].low > 0.6


def test_a_callback_watches_logs_and_stops_a_run_that_then_resumes(tmp_path):
    seen = []

    def callback(progress):
        seen.append((progress.steps, "share/greedy" in progress.metrics, progress.folder))
        progress.log(size=sum(weights.numel() for weights in progress.network.parameters()))
        return progress.steps < 320

    run = train(tiny(), tmp_path / "stopped", quiet=True, callback=callback)
    assert seen == [(160, False, run), (320, True, run)]
    assert metrics(run)[-1]["steps"] == "320" and float(metrics(run)[-1]["user/size"]) > 1000
    train(out=run, resume=True, quiet=True)
    through = train(tiny(), tmp_path / "through", quiet=True)
    assert (run / "model.safetensors").read_bytes() == (through / "model.safetensors").read_bytes()


@pytest.mark.parametrize("network", ["placement", "island"])
def test_a_run_is_measured_on_other_rules_than_it_trains_on(network, tmp_path):
    unseen = {"shapes": {"dot": "#"}, "deck": {"dot": 20}}
    run = train(tiny(network=network, players=1, **{"evaluation.rules": unseen}), tmp_path, quiet=True)
    with pytest.warns(silvergold_agents.UntrainedRulesWarning):
        match = play_match([run], 8, 1, unseen, purpose="tuning")
    assert float(metrics(run)[-1]["score/greedy"]) == pytest.approx(match.tables[0].scores[..., 0].mean())
    assert model_of(str(run)).trained_for == [(1, sg.Rules())]


@pytest.mark.slow
def test_a_run_goes_on_and_saves_when_nobody_reads_its_output(tmp_path):
    files.write_yaml(tmp_path / "config.yaml", tiny().to_dict())
    command = [sys.executable, "-m", "silvergold_app", "train", "config.yaml", "--out", "run"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        process.stdout.readline()
        process.stdout.close()
    assert process.returncode == 0 and metrics(tmp_path / "run")[-1]["steps"] == "640"


@pytest.mark.parametrize(("network", "taken"), [("placement", [0.6, 0.01, 24]), ("own_training:Network", [1, 0, 0])])
def test_a_run_stores_the_settings_that_its_network_decides_as_it_took_them(network, taken, tmp_path):
    stored = files.read_yaml(train(tiny(network=network, steps=1).to_dict(), tmp_path, quiet=True) / "config.yaml")
    assert [float(stored["ppo"][key]) for key in ("luck", "prune", "alternatives")] == taken


def test_a_run_uses_its_own_thread_count_and_leaves_global_state_alone(tmp_path, monkeypatch):
    def state():
        return (
            torch.get_num_threads(),
            torch.get_rng_state().tolist(),
            np.random.get_state()[1].tolist(),  # noqa: NPY002
            random.getstate(),
        )

    counts, before = set(), state()
    monkeypatch.setattr(
        own_training, "pay_one_number", lambda step: counts.add(torch.get_num_threads()) or step.outcomes
    )
    train(tiny(threads=3, **{"reward.function": "own_training:pay_one_number"}), tmp_path, quiet=True)
    assert counts == {3} and state() == before


def test_a_run_leaves_the_generators_of_other_devices_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "manual_seed_all", lambda seed: pytest.fail("CUDA's generators were seeded"))
    assert metrics(train(tiny(device="cpu"), tmp_path, quiet=True))


@pytest.mark.parametrize("stored", ["run-1", "island-run-1"])
def test_the_default_config_takes_the_network_of_the_model_that_it_starts_from(stored, tmp_path):
    start = Path(__file__).parents[1] / "formats" / stored
    config = Config.load("default").changed(
        {"start_from": start, "steps": 1000, "ppo.games": 16, "evaluation.games": 2}
    )
    train(config, tmp_path, quiet=True, callback=lambda progress: False)
    train(config, tmp_path, quiet=True, resume=True)
    assert model_of(str(start)).settings.items() <= model_of(str(tmp_path)).settings.items()


@pytest.mark.parametrize(
    ("start_from", "network", "expected"),
    [
        ("ppo-v0", {"kind": "placement", "game_width": 128, "critic_width": 96, "details": True}, "ppo-v0"),
        ("ppo-v0", None, "ppo-v0"),
        (" PPO", None, "ppo-v1"),
        ("master", None, "master-v1"),
    ],
)
def test_a_run_can_start_from_another_models_weights(start_from, network, expected, tmp_path):
    config = tiny(start_from=start_from, **{"ppo.learning_rate": 0}, **({"network": network} if network else {}))
    weights = model_of(str(train(config, tmp_path, quiet=True))).weights
    assert all(np.array_equal(array, weights[name]) for name, array in model_of(expected).weights.items())


@pytest.mark.parametrize(
    ("algorithm", "steps"), [("ppo", 24_000), pytest.param("alphazero", 10_000, marks=pytest.mark.slow)]
)
def test_the_afterstate_policy_learns_from_nothing_at_several_tables_at_once(algorithm, steps, tmp_path):
    sizes = {"games": 64, "moves": 16, "minibatch": 128 if algorithm == "ppo" else 64}
    config = {"network": "afterstate-policy", "players": [2, 1, 3], "algorithm": algorithm, algorithm: sizes}
    run = train(config | {"steps": steps, "workers": 1, "evaluation": {"opponents": []}}, tmp_path, quiet=True)
    assert play_match([run, "greedy"], 100, purpose="tuning").agents[0].share > 0.8


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"start_from": "ppo-v0", "network": {"kind": "placement", "width": 128}}, "add --set network.width=32"),
        ({"start_from": "ppo", "network": "placement"}, "start_from: .* `ppo` is now the newest version: write ppo-v0"),
        ({"start_from": "ppo", "network": "n-tuple"}, "the weights of ppo-v1 do not fit the network n-tuple$"),
        ({"network": "island", "ppo.luck": 0.5}, "ppo.luck has no effect with the network island: set it to 1"),
        ({"network": "own_training:Network", "ppo.prune": 0.05}, "ppo.prune has no effect with the network own"),
        ({"opponent": {"greedy": 1, "random": 0.01}}, "opponent: random-v0 gets no game"),
        ({"start_from": "master", "network": "island"}, "start_from: the weights of master-v1 do not fit"),
        ({"network": {"kind": "afterstate-policy", "width": 8}}, "has no settings, so leave out 'width'"),
        ({"opponent": "math:sqrt"}, r"opponent: calling math:sqrt\(players="),
        ({"reward.function": "own_training:pay_one_number"}, r"must return finite numbers of shape \(games, players\)"),
        ({"start_from": "greedy"}, "start_from: greedy-v0 has no weights"),
        ({"opponent": "gredy"}, "opponent: .*did you mean 'greedy'"),
        ({"evaluation.opponents": ["nobody"]}, "evaluation: opponents: no agent"),
        ({"network": "own_training:Missing"}, "cannot import"),
        ({"reward.function": "nowhere"}, "not of the form module:name"),
        ({"network": {"kind": "island", "widht": 8}}, "network: .*did you mean 'width'"),
        ({"network": {"kind": "island", "depth": -1}}, "network: depth must be a whole number"),
        ({"network": {"kind": "own_training:Network", "depth": 1}}, r"network: calling own_training:Network\(depth="),
        ({"network": "own_training:WrongShape"}, r"WrongShape.forward must return logits of shape \(n, 2049\)"),
        ({"network": "island", "device": "mps" if torch.cuda.is_available() else "cuda"}, "finds no such device"),
    ],
)
def test_a_run_that_cannot_start_makes_no_folder(changes, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        train(tiny(**changes), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_named_opponent_gets_a_small_seed_and_is_blamed_for_a_wrong_answer(tmp_path):
    train(tiny(opponent="contestants:needs_a_small_seed"), tmp_path / "small", quiet=True)
    with pytest.raises(ValueError, match=r"opponent 'contestants:Fractional': act must return \d+ integers"):
        train(tiny(opponent="contestants:Fractional"), tmp_path / "wrong", quiet=True)


def test_a_saved_placement_network_keeps_its_rules(tmp_path):
    save_model(PlacementNetwork("collect"), tmp_path / "model.safetensors")
    assert model_of(str(tmp_path)).trained_for == [(2, sg.PRESETS["collect"])]


@pytest.mark.parametrize("moves", [[-2], [10**6], [3, 1]])
def test_the_critic_refuses_moves_that_are_not_listed(moves):
    with pytest.raises(ValueError, match="ascending order, from 0 to"):
        PlacementNetwork().score_moves(sg.Game(seed=0).observe(0)[None]).q_values(np.array(moves))
