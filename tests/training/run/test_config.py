import re

import pytest
import yaml

import silvergold_env as sg
from silvergold_env.io import files
from silvergold_training import Config
from silvergold_training.run.config import read_assignments
from silvergold_training.settings import shipped_configs


@pytest.mark.parametrize("name", shipped_configs())
def test_a_shipped_config_loads_and_survives_being_stored(name, tmp_path):
    config = Config.load(name)
    (path := tmp_path / "config.yaml").write_text(yaml.safe_dump(config.to_dict(), sort_keys=False))
    assert Config.load(path) == config


def test_the_default_config_lists_every_key_with_its_default():
    def keys(data):
        return {key: keys(value) if isinstance(value, dict) else None for key, value in data.items()}

    as_left_out = re.sub(
        r": .*\(left out: (.*)\)", r": \1", shipped_configs()["default"].read_text().partition("\n\n")[2]
    )
    assert Config.load(files.parse_yaml(as_left_out)) == Config()
    assert keys(files.read_yaml(shipped_configs()["default"]) | {"format": 1}) == keys(Config().to_dict())


def test_a_config_as_people_save_it_reads_like_a_clean_one(tmp_path):
    text = 'Steps: 1_000_000\r\nPlayers: "۳"\r\nrules: " Choose "\r\n'
    text += "PPO:\r\n\tlearning_rate: 3e-4\r\nnetwork: {coverage: No}\r\n"
    (path := tmp_path / "my config.yaml").write_bytes(text.encode("utf-16"))
    clean = {
        "steps": 10**6,
        "players": 3,
        "rules": "choose",
        "ppo": {"learning_rate": 0.0003},
        "network": {"coverage": False},
    }
    assert Config.load(path) == Config.load(clean)


def test_a_rules_file_is_found_beside_the_config_and_is_stored_with_it(tmp_path):
    (tmp_path / "mine.yaml").write_text("land: 60")
    (tmp_path / "config.yaml").write_text("rules: mine.yaml")
    assert Config.load(tmp_path / "config.yaml").to_dict()["rules"] == sg.Rules(land=60).to_dict()


def test_assignments_reach_into_sections_and_rules():
    changed = Config().changed(read_assignments(["ppo.learning_rate=3e-4", "players=[2, 3]", "rules.hand_rule=drawn"]))
    assert Config().changed({"rules.goal_rule": "collect"}).rules == (sg.PRESETS["collect"],)
    assert changed.ppo.learning_rate == 0.0003
    assert changed.tables == [(2, sg.PRESETS["rulebook"]), (3, sg.PRESETS["rulebook"])]


def test_an_assignment_changes_one_card_of_a_presets_deck():
    (rules,) = Config().changed(read_assignments(["rules.deck.I2=4"])).rules
    assert dict(rules.deck) == dict(sg.Rules().deck) | {"I2": 4}


def test_assignments_choose_a_network_and_its_settings():
    changed = Config().changed(read_assignments(["network=island", "network.width=64"]))
    assert changed.to_dict()["network"] == {"kind": "island", "width": 64}
    assert changed.changed({"network.kind": "placement"}).network == Config().network


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("stpes: 5", "unknown key 'stpes'; did you mean 'steps'"),
        ("steps: 5\nsteps: 6", "given twice"),
        ("steps: many", "steps must be a whole number"),
        ("ppo: {learning_rat: 1}", "ppo: unknown key 'learning_rat'; did you mean 'learning_rate'"),
        ("ppo: {gamma: 1.5}", "ppo: gamma must be from 0 to 1"),
        ("ppo: {clip: .nan}", "clip must be a number"),
        ("ppo: {moves: 1e9}", "games times moves"),
        ("ppo: 3", "ppo: it must be a mapping"),
        ("players: 5", "players must be a whole number from 1 to 4"),
        ("players: 4\nrules: {deck: {I2: 12}}", "too small for 4 players"),
        ("rules: standrd", "did you mean 'standard'"),
        ("network: {width: 40}", "multiple of 32"),
        ("network: iland", "did you mean 'island'"),
        ("workers: 0", "workers must be auto or a whole number"),
        ("workers: 300", "too small for so many"),
        ("precision: bfloat16", "the placement network computes in float32"),
        ("players: 4\nevaluation: {rules: {deck: {I2: 12}}}", "evaluation: rules: .*too small for 4 players"),
        ("device: gpu", "unknown device 'gpu'"),
        ("format: 2\nnew_key: 1", "newer release"),
        ("- steps", "must be a mapping"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_cause(text, cause, tmp_path):
    (path := tmp_path / "config.yaml").write_text(text)
    with pytest.raises(ValueError, match=cause) as refusal:
        Config.load(path)
    assert str(refusal.value).startswith(str(path))
