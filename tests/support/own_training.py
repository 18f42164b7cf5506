"""What a user might name in a config, and a run small enough for a test."""

import numpy as np
from torch import nn

import silvergold_env as sg
from silvergold_training import Config

STEPS = []


def tiny(**changes):
    config = {
        "steps": 640,
        "ppo": {"games": 16, "moves": 10, "minibatch": 80},
        "pool": {"every": 160, "size": 2},
        "evaluation": {"every": 320, "games": 8},
    }
    return Config.load(config).changed(changes)


class Network(nn.Sequential):
    def __init__(self, players, rules):
        super().__init__(
            nn.Flatten(), nn.Linear(np.prod(sg.observation_space(players).shape), 4), nn.Dropout(), nn.Linear(4, 2050)
        )

    def forward(self, observations, masks):
        outputs = super().forward(observations)
        return outputs[:, 1:], outputs[:, 0]


def pay_for_strikes(step):
    STEPS.append(step)
    return (step.actions == sg.STRIKE)[:, None] * (step.movers[:, None] == np.arange(step.scores.shape[1]))


def pay_one_number(step):
    return 1.0
