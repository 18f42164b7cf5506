import dataclasses
import json
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import silvergold_agents
import silvergold_env as sg
from silvergold_agents import UntrainedRulesWarning, model_file
from silvergold_agents.arena import play_deals, play_match, shares
from silvergold_agents.model_file import read_tensors, write_tensors
from silvergold_agents.registry import model_of
from tabletop import PLAYERS

SHIPPED = Path(silvergold_agents.__file__).with_name("weights")
PPO = SHIPPED / "ppo-v0.safetensors"


def rewritten(tmp_path, weights=(), **changes):
    tensors, header = read_tensors(PPO, 1)
    write_tensors(path := tmp_path / "model.safetensors", tensors | dict(weights), {**header, **changes})
    return path


def test_the_shipped_models_are_safetensors_and_take_under_10_mb():
    files = list(SHIPPED.iterdir())
    assert all(safetensors.numpy.load_file(file) for file in files)
    assert 0 < sum(file.stat().st_size for file in files) < 10_000_000


def test_the_shipped_models_play_and_analyse_without_torch():
    script = """
import sys
sys.modules["torch"] = None
import silvergold_agents, silvergold_env as sg
game = sg.Game(seed=0)
for name in ("ppo-v0", "master-v0", "ppo", "master"):
    game.play(silvergold_agents.load(name).analyse(game.observe(game.to_move), game.action_mask(), top=1)[0].action)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_planes_names_the_extra_that_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ValueError, match=r"planes-v0: .* needs torch, from the 'train' extra"):
        silvergold_agents.load("planes")


@pytest.mark.parametrize("name", ["ppo", "master"])
def test_the_shipped_models_know_four_presets_and_warn_once_of_other_rules(name):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for rules in ("standard", "rulebook", "choose", "collect", sg.Rules(first_player="random")):
            for players in PLAYERS:
                silvergold_agents.load(name, players, rules)
        assert not caught
        for _ in range(2):
            silvergold_agents.load(name, rules=sg.Rules(land=61))
    assert [warning.category for warning in caught] == [UntrainedRulesWarning]


@pytest.mark.slow
def test_ppo_and_masters_values_alone_beat_the_heuristic():
    for agent in (silvergold_agents.load("ppo"), silvergold_agents.load("master").without_search):
        scores = play_deals([agent, silvergold_agents.load("heuristic")], sg.evaluation_seeds(500, purpose="tuning"))
        assert shares(scores)[..., 0].mean() > 0.71


@pytest.mark.slow
@pytest.mark.parametrize("rules", sg.PRESETS)
@pytest.mark.parametrize("players", PLAYERS)
def test_ppo_beats_the_heuristic_at_every_table(rules, players):
    assert play_match(["ppo", "heuristic"], 4000, players, rules).agents[0].low > 1 / max(players, 2)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": 2}, "newer release"),
        ({"observation": 1}, "observation layout 1"),
        ({"kind": "pickle"}, "unknown kind"),
        ({"kind": "afterstate"}, "weight 'cells' is missing"),
        ({"settings": {"width": 96}}, "does not have the shape"),
        ({"settings": {"depth": 1}}, "unknown key 'depth'"),
        ({"trained_for": [{"players": 2, "rules": "rules.yaml"}]}, "unknown preset"),
        ({"weights": {"patterns": np.zeros((3, 32), np.float32)}}, "'patterns' is missing or does not have"),
        ({"weights": {"shortcut": np.array([np.nan], np.float32)}}, "not finite"),
    ],
)
def test_a_damaged_model_is_refused_with_its_name_and_the_cause(tmp_path, changes, cause):
    path = rewritten(tmp_path, **changes)
    with pytest.raises(ValueError, match=cause) as refusal:
        silvergold_agents.load(path)
    assert str(path) in str(refusal.value)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (PPO.read_bytes()[:-9], "cut off"),
        (b"", "cut off"),
        (b"PK\x03\x04 a zip of pickles", "not a safetensors file.*name it as sb3:"),
        (safetensors.numpy.save({"weight": np.zeros(2)}), "silvergold did not write it"),
    ],
    ids=["cut", "empty", "zip", "foreign"],
)
def test_a_file_that_is_no_model_is_refused(tmp_path, data, cause):
    (tmp_path / "model.safetensors").write_bytes(data)
    with pytest.raises(ValueError, match=cause):
        silvergold_agents.load(tmp_path)


def test_a_model_file_never_causes_an_import(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("named_in_a_model.py").write_text("open('imported', 'w')")
    path = rewritten(tmp_path, kind="own", settings={"network": "named_in_a_model:Network"})
    with pytest.raises(ValueError, match="name it again"):
        silvergold_agents.load(path)
    assert not Path("imported").exists()


def test_a_model_keeps_users_own_rules(tmp_path):
    table = 3, sg.Rules(shapes={"Y5": "####/.#.."}, deck={"Y5": 20}, goals={"moon": 4, "gold": 2})
    dataclasses.replace(model_of("ppo"), trained_for=[table]).save(path := tmp_path / "مدل 1.safetensors")
    assert model_of(str(path)).trained_for == [table]
    with safetensors.safe_open(path, "numpy") as file:
        assert json.loads(file.metadata()["silvergold"])["format"] == 1


def test_a_run_folder_named_like_an_agent_is_not_mistaken_for_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("greedy").mkdir()
    Path("greedy/model.safetensors").write_bytes(PPO.read_bytes())
    assert play_match([Path("greedy"), "random"], 40).agents[0].share > 0.95
    with pytest.warns(UserWarning, match="For the folder, write ./greedy"):
        silvergold_agents.load("greedy")


def test_a_stored_model_of_a_users_own_network_opens():
    path = Path(__file__).parents[1] / "formats" / "own-model-1.safetensors"
    agent, game = silvergold_agents.load(path, network="own_training:Network"), sg.Game(seed=0)
    assert agent.act(game.observe(0)[None], game.action_mask()[None]).tolist() == [513]


def test_a_fault_in_a_users_module_or_factory_is_one_message_with_its_place(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "faulty_module.py").write_text("\nundefined_name\n")
    with pytest.raises(ValueError, match=r"raised NameError.*faulty_module.py, line 2"):
        silvergold_agents.load("faulty_module:make")
    with pytest.raises(ValueError, match=r"raised KeyError\('no weights'\) \(.*contestants.py"):
        silvergold_agents.load("contestants:cannot_be_built")


def test_a_header_beyond_the_limits_on_typed_files_is_read_back(tmp_path):
    header = {"format": 1, "many": [0] * 4_200_000, "deep": json.loads("[" * 40 + "]" * 40), "text": "\ud800é"}
    write_tensors(path := tmp_path / "large", {"scalar": np.float32(2), "turned": np.eye(3, 2).T}, header)
    tensors, found = read_tensors(path, 1)
    assert found == header and tensors["scalar"].shape == () and (tensors["turned"] == np.eye(2, 3)).all()


def test_what_could_not_be_read_is_not_written(tmp_path, monkeypatch):
    ppo, path = model_of("ppo-v0"), tmp_path / "model.safetensors"
    ppo.save(path)
    for change, cause in [
        ({"weights": {"shortcut": np.array([np.inf])}}, "not finite"),
        ({"weights": {"shortcut": np.array([1j], np.complex64)}}, "cannot hold the array"),
        ({"trained_for": []}, "trained_for must have"),
        ({"kind": "other"}, "unknown kind"),
    ]:
        with pytest.raises(ValueError, match=cause):
            dataclasses.replace(ppo, **change).save(path)
    with monkeypatch.context() as patch, pytest.raises(ValueError, match="header is too large"):
        patch.setattr(model_file, "_LONGEST_HEADER", 1000)
        ppo.save(path)
    assert model_of(str(path)).weights.keys() == ppo.weights.keys()


@pytest.mark.slow
def test_the_longest_header_that_is_written_is_the_longest_that_safetensors_reads(tmp_path):
    write_tensors(path := tmp_path / "large", {}, {"format": 1, "text": "x" * 99_999_900})
    with pytest.raises(ValueError, match="too large"):
        write_tensors(path, {}, {"format": 1, "text": "x" * 100_000_000})
    assert len(read_tensors(path, 1)[1]["text"]) == 99_999_900


@pytest.mark.parametrize("name", ["heuristic", "ppo", "master", "contestants:needs_a_small_seed"])
def test_an_agent_without_torch_takes_only_the_processor(name):
    assert isinstance(silvergold_agents.load(name, device="auto"), silvergold_agents.Agent)
    with pytest.raises(ValueError, match="device must be cpu or auto, not 'cuda'"):
        silvergold_agents.load(name, device="cuda")
