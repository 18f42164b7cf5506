"""The placement network, which reads hand-made features, as a plain `nn.Module`."""

import functools
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from silvergold_agents.afterstate.inputs.counts_v0 import COUNT_FEATURES
from silvergold_agents.frozen.placement_v0.compiled import ISLAND_SCALE
from silvergold_agents.frozen.placement_v0.features import CARD_KEYS, GAME_FEATURES
from silvergold_agents.frozen.placement_v0.inputs import PlacementFeatures
from silvergold_agents.frozen.placement_v0.settings import PlacementSettings, encode
from silvergold_agents.moves.masks import masks_of
from silvergold_agents.networks.bags import as_array, sum_bags
from silvergold_agents.networks.built_in import BuiltInNetwork
from silvergold_agents.networks.move_scores import MoveScores
from silvergold_env.engine.bits import SIDE
from silvergold_env.engine.jit.simd_floats import WIDTH
from silvergold_env.game.rules import Rules, RulesLike


class _Critic(nn.Module):
    """The value of a move, from the position after it. Every game teaches it about moves that were never tried."""

    lasting: Tensor
    per_change: Tensor

    def __init__(self, settings: PlacementSettings) -> None:
        super().__init__()
        width = settings.critic_width
        self.cards = nn.Parameter(torch.zeros(CARD_KEYS, width))
        self.patterns = nn.Parameter(torch.zeros(settings.pattern_count, width))
        self.facts = nn.Linear(GAME_FEATURES, width)
        self.head = nn.Sequential(nn.ReLU(), nn.Linear(width, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1))
        # A reward for the score so far is not to come again.
        self.already_paid = nn.Linear(GAME_FEATURES, 1)
        self.register_buffer("lasting", torch.from_numpy(settings.lasting_scale), persistent=False)
        self.register_buffer("per_change", torch.from_numpy(settings.change_scale), persistent=False)

    def forward(self, inputs: PlacementFeatures, moves: Tensor | np.ndarray) -> Tensor:
        inputs = inputs.with_only(as_array(moves))
        facts, changes = (
            torch.from_numpy(array).to(self.cards.device) for array in (inputs.game_features, inputs.changes)
        )
        patterns = functional.pad(self.patterns[1:], (0, 0, 1, 0)) * ISLAND_SCALE  # row 0 is a cell that is not free
        now = self.facts(facts * self.lasting) + sum_bags(patterns, *inputs.all_cells())
        after = sum_bags(now, *inputs.own_game()) + sum_bags(
            torch.cat([self.cards, patterns, -patterns]), inputs.keys, inputs.first_key
        )
        after = torch.addmm(after, changes, (self.facts.weight[:, : len(self.per_change)] * self.per_change).T)
        return (self.head(after) + self.already_paid(facts)[inputs.game_of_move]).squeeze(1)


class PlacementNetwork(BuiltInNetwork):
    """Scores each allowed move by what it changes, where a plain output layer would learn 2,049 actions apart.

    One network serves any number of `players`. `settings` are those under `network` in a training config.
    """

    game_scale: Tensor
    move_scale: Tensor

    def __init__(self, rules: RulesLike = "standard", *, players: int = 2, **settings: Any) -> None:
        super().__init__()
        self.rules, self.settings = Rules.load(rules), PlacementSettings(**settings)
        self.players = self.rules.check_players(players)
        width, game_width, counts = self.settings.width, self.settings.game_width, COUNT_FEATURES
        self.cards = nn.Parameter(0.1 * torch.randn(CARD_KEYS, width))
        self.patterns = nn.Parameter(torch.zeros(self.settings.pattern_count, width))
        self.move_layer = nn.Parameter(torch.randn(counts, width) / counts**0.5)
        self.shortcut = nn.Parameter(torch.zeros(counts))
        self.game_layer = nn.Linear(GAME_FEATURES + width, game_width)
        self.game_to_moves = nn.Linear(game_width, 2 * width)
        self.trunk = nn.ModuleList(nn.Conv2d(width, width, 3, padding=1) for _ in range(self.settings.trunk_layers))
        self.critic = _Critic(self.settings)
        self.register_buffer("game_scale", torch.from_numpy(self.settings.game_scale), persistent=False)
        self.register_buffer("move_scale", torch.from_numpy(self.settings.move_scale), persistent=False)

    def score_moves(self, observations: Tensor | np.ndarray, masks: Tensor | np.ndarray | None = None) -> MoveScores:
        """Without masks, the legal moves are allowed."""
        planes = as_array(observations)
        inputs = encode(
            planes, masks_of(planes, self.rules) if masks is None else as_array(masks), self.rules, self.settings
        )
        facts, changes, game_of_move, actions = (
            torch.from_numpy(array).to(self.cards.device)
            for array in (inputs.game_features, inputs.changes, inputs.game_of_move, inputs.actions)
        )
        island = sum_bags(self.patterns, *inputs.all_cells())
        game = self.game_layer(torch.cat([facts * self.game_scale, island * ISLAND_SCALE], dim=1)).relu()
        # The game shifts each move's vector, and says how to read a logit off it.
        shift, reading = self.game_to_moves(game).chunk(2, dim=1)
        own_game = inputs.own_game()
        vectors = sum_bags(torch.cat([self.cards, self.patterns, -self.patterns]), inputs.keys, inputs.first_key)
        vectors = torch.addmm(vectors + sum_bags(shift, *own_game), changes, self.move_layer * self.move_scale[:, None])
        if self.trunk:
            vectors = vectors + sum_bags(self._run_trunk(inputs.cell_patterns), *inputs.covered_cells())
        vectors = vectors.relu()
        logits = (vectors * sum_bags(reading, *own_game)).sum(dim=1) + changes @ (self.shortcut * self.move_scale)
        return MoveScores(game_of_move, actions, logits, inputs.first_move, functools.partial(self.critic, inputs))

    def _run_trunk(self, cell_patterns: np.ndarray) -> Tensor:
        cells = sum_bags(self.patterns, cell_patterns.ravel(), np.arange(cell_patterns.size + 1))
        cells = cells.view(-1, SIDE, SIDE, self.settings.width).permute(0, 3, 1, 2)
        for layer in self.trunk:
            cells = cells + layer(cells.relu())
        return cells.permute(0, 2, 3, 1).reshape(-1, self.settings.width)
