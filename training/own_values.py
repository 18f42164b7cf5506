"""A value network of your own, in plain torch on the planes of `sg.afterstates`. In this folder:

silvergold train td --set network=own_values:GoalNetwork --set rules=../configs/rules/small.yaml --steps 100000
"""

import torch
from torch import Tensor, nn

import silvergold_env as sg
from silvergold_agents.network import ValueNetwork

FREE, FIRST_GOAL, GOALS = 0, 2, 8  # among the mover's planes, which come first


class GoalNetwork(ValueNetwork):
    """It looks around each free cell, and sums what it sees goal by goal. It ignores the cards and the rivals."""

    def __init__(self, players: int, rules: sg.Rules, width: int = 16) -> None:
        super().__init__(players, rules)
        self.cells = nn.Sequential(nn.Conv2d(1, width, 3, padding=1), nn.ReLU())
        self.goals = nn.Sequential(nn.Linear(width + 1, width), nn.ReLU())
        self.head = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 3))

    def evaluate(self, afterstates: Tensor) -> Tensor:
        free, symbols = afterstates[:, FREE, None], afterstates[:, FIRST_GOAL : FIRST_GOAL + GOALS].flatten(2)
        by_goal = symbols @ (self.cells(free) * free).flatten(2).mT
        numbers = symbols.sum(dim=2, keepdim=True)
        return self.head(self.goals(torch.cat([by_goal, numbers / 4], dim=2)).sum(dim=1))
