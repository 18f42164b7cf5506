"""A trunk of your own, between our plane encoder and our placement head. In this folder:

silvergold train planes --set network=own_trunk:ConvNetwork --set network.layers=2
"""

from torch import nn

import silvergold_env as sg
from silvergold_agents.network import Encoding, IslandNetwork


class ConvTrunk(nn.Module):
    def __init__(self, width: int, layers: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Conv2d(width, width, 3, padding=1) for _ in range(layers))

    def forward(self, encoding: Encoding) -> Encoding:
        image = encoding.image()  # (n, width, 8, 8)
        for layer in self.layers:
            image = image + layer(image.relu())
        return encoding.with_image(image)


class ConvNetwork(IslandNetwork):
    def __init__(self, players: int, rules: sg.Rules, width: int = 32, layers: int = 1) -> None:
        super().__init__(players, rules, width)
        self.trunk = nn.Sequential(ConvTrunk(width, layers), self.trunk)  # our block goes on to pool the goals
