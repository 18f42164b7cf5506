"""An algorithm is its settings, its trainer and a row in the table. The shared loop gives it the rest."""

import copy

import numpy as np
import pytest
import torch
from pydantic import Field

from runs import metrics, outcome
from silvergold_agents.networks.loading import set_weights, weights_of
from silvergold_agents.registry import model_of
from silvergold_training import Config, train
from silvergold_training.algorithms import ALGORITHMS, Algorithm
from silvergold_training.config.config import AlgorithmSettings
from silvergold_training.run.trainer import Trainer, listed, numbered


class Shrink(AlgorithmSettings):
    default_network = {"kind": "island", "width": 2}  # noqa: RUF012
    network_kinds = ("island",)

    moves: int = Field(10, ge=1)


class ShrinkTrainer(Trainer[Shrink]):
    """It plays no game, has two learning rates, exports an average, and has a memory in each worker."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.averaged, self.memory = copy.deepcopy(self.network), np.zeros(0)

    def make_optimiser(self):
        first, *others = self.network.parameters()
        return torch.optim.Adam([{"params": others}, {"params": [first], "lr": 1.0}], self.settings.learning_rate)

    @property
    def exported(self):
        return self.averaged

    def play_and_learn(self, seed):
        self.memory = np.append(self.memory, np.random.default_rng(seed).random())
        self.descend(sum((each - self.memory.sum()).square().sum() for each in self.network.parameters()))
        for mean, each in zip(self.averaged.parameters(), self.network.parameters(), strict=True):
            mean.data.lerp_(each.data, 0.5)
        return self.settings.moves, {"fast_rate": self.optimiser.param_groups[1]["lr"]}

    def state(self):
        groups, data = super().state()
        memories = numbered("memory", self.workers.gather({"numbers": self.memory}))
        return groups | memories | {"averaged": weights_of(self.averaged)}, data

    def restore(self, groups, data):
        super().restore(groups, data)
        set_weights(self.averaged, groups["averaged"])
        self.memory = listed("memory", groups)[self.workers.rank]["numbers"]


def test_a_new_algorithm_gets_a_folder_evaluation_snapshots_and_exact_resuming(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(ALGORITHMS, "shrink", Algorithm("Shrink", f"{__name__}:Shrink", f"{__name__}:ShrinkTrainer"))
    config = Config(algorithm="shrink", steps=20, shrink={"moves": 5, "schedule": "linear"}, evaluation={"games": 2})
    through = train(config, quiet=True)
    assert through.name == "shrink-1" and model_of(through / "snapshots" / "20.safetensors").settings["width"] == 2
    assert [row["train/fast_rate"] for row in metrics(through)] == ["", "1", "0.75", "0.5", "0.25"]
    stopped = train(config, quiet=True, callback=lambda progress: progress.steps < 10)
    assert outcome(train(out=stopped, resume=True, quiet=True)) == outcome(through)
    with pytest.raises(ValueError, match="cannot train the kind 'placement'; choose from island"):
        config.changed({"network": "placement"})
