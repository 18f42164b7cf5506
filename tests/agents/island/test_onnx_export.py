import numpy as np
import onnxruntime
import pytest
import torch
from typer.testing import CliRunner

import silvergold_agents
import silvergold_env as sg
from own_training import Network, OneValue
from released import turns
from silvergold_agents.network import IslandNetwork, NTupleNetwork, PlacementNetwork
from silvergold_app.cli import app
from silvergold_training import save_model


def export(*arguments):
    return CliRunner().invoke(app, ["export", *map(str, arguments)], catch_exceptions=False)


def run(session, observations, masks):
    return session.run(None, {"observations": observations.astype(np.float32), "masks": masks.astype(bool)})


@pytest.mark.parametrize(
    "players", [2, pytest.param(1, marks=pytest.mark.slow), pytest.param(4, marks=pytest.mark.slow)]
)
def test_an_island_network_plays_in_onnxruntime_as_in_torch_on_positions_that_the_export_never_saw(players, tmp_path):
    torch.manual_seed(0)
    save_model(network := IslandNetwork(depth=2), tmp_path / "model.safetensors")
    export(tmp_path, path := tmp_path / "planes.onnx", "--players", players)
    session = onnxruntime.InferenceSession(path)
    assert [each.name for each in session.get_outputs()] == ["logits", "values"]
    assert __file__.partition("tests")[0].encode() not in path.read_bytes()
    for games in (1, 7):
        batch = sg.GameBatch(games, players, seed=games)
        for _ in range(50):
            logits, values = run(session, batch.observations, batch.masks)
            expected = network(torch.tensor(batch.observations), torch.tensor(batch.masks))
            torch.testing.assert_close((torch.tensor(logits), torch.tensor(values)), expected, atol=1e-4, rtol=1e-4)
            batch.step(logits.argmax(axis=1))


def test_a_network_of_ones_own_is_exported_with_the_mask_applied(tmp_path):
    save_model(Network(2, sg.Rules()), model := tmp_path / "own.safetensors")
    export(name := f"{model}@own_training:Network", path := tmp_path / "own.onnx")
    observations, masks = turns(2, "standard")
    chosen = run(onnxruntime.InferenceSession(path), observations, masks)[0].argmax(axis=1)
    assert chosen.tolist() == silvergold_agents.load(name).act(observations, masks).tolist()


@pytest.mark.parametrize(
    ("model", "file", "cause"),
    [
        ("ppo", "out.onnx", "reads hand-made features.*IslandNetwork"),
        ("master", "out.onnx", "reads hand-made features.*IslandNetwork"),
        ("heuristic", "out.onnx", "has no weights"),
        ("planes", "model.safetensors", "must end in .onnx"),
    ],
)
def test_what_cannot_be_exported_is_refused_and_nothing_is_written(model, file, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        export(model, tmp_path / file)
    assert not list(tmp_path.iterdir())


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("capture", [torch.jit.trace, torch.export.export, torch.onnx.export])
@pytest.mark.parametrize("network", [PlacementNetwork, NTupleNetwork, OneValue])
def test_a_network_with_inputs_from_outside_torch_refuses_to_be_traced_into_a_constant(network, capture):
    with pytest.raises(Exception, match="Train an IslandNetwork"):
        capture(network(players=2, rules="standard"), tuple(map(torch.tensor, turns(2, "standard"))))


def test_a_value_network_of_ones_own_is_refused_with_the_cause(tmp_path):
    save_model(OneValue(2, "standard"), model := tmp_path / "own.safetensors")
    with pytest.raises(ValueError, match="computed outside torch, and cannot be exported"):
        export(f"{model}@own_training:OneValue", tmp_path / "own.onnx")
