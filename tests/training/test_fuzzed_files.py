"""Whatever a config or a model's header holds, out comes one that works or a `ValueError`."""

import contextlib
import json
import warnings
from pathlib import Path

import pytest
import safetensors.numpy
from hypothesis import strategies as st

import silvergold_agents
import silvergold_env as sg
from fuzzing import check, edited, efforts
from silvergold_agents.model_file import read_tensors
from silvergold_env.io import files
from silvergold_training import Config
from silvergold_training.benchmark import BenchmarkConfig

FORMATS = Path(__file__).parents[1] / "formats"
MODEL = FORMATS / "run-1" / "model.safetensors"


@efforts
@pytest.mark.parametrize(("kind", "sample"), [(Config, "run-1/config.yaml"), (BenchmarkConfig, "benchmark-1.yaml")])
def test_any_value_in_any_place_of_a_config(examples, kind, sample):
    def loads_or_refuses(data):
        try:
            config = kind.load(data)
        except ValueError:
            return
        assert kind.load(config.to_dict()).to_dict() == config.to_dict()

    check(examples, edited(files.read_yaml(FORMATS / sample)), loads_or_refuses)


def plays_or_is_refused(path):
    game = sg.Game(seed=0)
    try:
        with warnings.catch_warnings(action="ignore"):
            agent = silvergold_agents.load(path)
    except ValueError as refusal:
        assert str(path) in str(refusal)
        return
    game.play(agent.act(game.observe(0)[None], game.action_mask()[None])[0])


@efforts
def test_any_value_in_any_place_of_a_models_header(examples, tmp_path):
    tensors, header = read_tensors(MODEL, 1)

    def rewritten(data):
        with contextlib.suppress(UnicodeEncodeError):
            safetensors.numpy.save_file(tensors, tmp_path / "model.safetensors", {"silvergold": json.dumps(data)})
            plays_or_is_refused(tmp_path / "model.safetensors")

    check(examples, edited(header), rewritten)


@efforts
def test_any_byte_in_any_place_of_a_models_index(examples, tmp_path):
    sample = MODEL.read_bytes()

    def damaged(edit):
        place, byte = edit
        (tmp_path / "model.safetensors").write_bytes(sample[:place] + bytes([byte]) + sample[place + 1 :])
        plays_or_is_refused(tmp_path / "model.safetensors")

    places = st.integers(0, 8 + int.from_bytes(sample[:8], "little"))
    check(examples, st.tuples(places, st.sampled_from(b"0189-IUB") | st.integers(0, 255)), damaged)
