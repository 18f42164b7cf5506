"""What a user might name in a config, and a run small enough for a test."""

import numpy as np
import torch
from torch import nn

import silvergold_agents
import silvergold_env as sg
from silvergold_agents.network import PlacementNetwork, ValueNetwork
from silvergold_env.engine.observation import v0
from silvergold_training import Config

STEPS = []


def tiny(**changes):
    config = {
        "steps": 640,
        "ppo": {"games": 16, "moves": 10, "minibatch": 80},
        "evaluation": {"every": 320, "games": 8},
    }
    opponent = changes.get("opponent")
    pool = {"pool.every": 160, "pool.size": 2} if isinstance(opponent, str | list | dict) and "pool" in opponent else {}
    return Config.load(config).changed(pool | changes)


class Network(nn.Sequential):
    def __init__(self, players, rules, width=4):
        inputs = np.prod(sg.observation_space(players).shape)
        super().__init__(nn.Flatten(), nn.Linear(inputs, width), nn.Dropout(), nn.Linear(width, 2050))

    def forward(self, observations, masks):
        outputs = super().forward(observations)
        return outputs[:, 1:], outputs[:, 0]


class InBfloat16(Network):
    def forward(self, observations, masks):
        with torch.autocast("cpu", torch.bfloat16):
            return super().forward(observations, masks)


class WrongShape(Network):
    def forward(self, observations, masks):
        return super().forward(observations, masks)[0]


class Broken(Network):
    def forward(self, observations, masks):
        raise ValueError("my own mistake")


class LastMove(PlacementNetwork):
    def score_moves(self, observations, masks=None):
        scores = super().score_moves(observations, masks)
        return scores._replace(logits=scores.logits + 1000 * scores.actions)


class OneValue(ValueNetwork):
    def __init__(self, players, rules):
        super().__init__(players, rules)
        self.scale = nn.Parameter(torch.ones(1))

    def evaluate(self, afterstates):
        return self.scale * afterstates.sum(dim=(1, 2, 3))


def pay_for_strikes(step):
    STEPS.append(step)
    return (step.actions == sg.STRIKE)[:, None] * (step.movers[:, None] == np.arange(step.scores.shape[1]))


def pay_one_number(step):
    return 1.0


class Panics:
    """`heuristic`, with a planted fault: it plays at random whenever its rival's hand is empty."""

    def __init__(self, **options):
        self.calm, self.panicked = (silvergold_agents.load(name, **options) for name in ("heuristic", "random"))

    def act(self, observations, masks):
        rivals_counts = observations[:, v0.PLANES_PER_SEAT + v0.SEAT_COUNTS].reshape(len(masks), -1)
        panics = rivals_counts[:, v0.CARDS_IN_HAND] == 0
        return np.where(panics, self.panicked.act(observations, masks), self.calm.act(observations, masks))
