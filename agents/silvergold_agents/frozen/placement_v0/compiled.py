"""The placement network's logits in NumPy, so that playing needs no torch."""

from collections.abc import Mapping

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from silvergold_agents.afterstate.inputs.counts_v0 import COUNT_FEATURES
from silvergold_agents.frozen.placement_v0.features import CARD_KEYS, GAME_FEATURES
from silvergold_agents.frozen.placement_v0.matmul import Matrix
from silvergold_agents.frozen.placement_v0.settings import PlacementSettings, encode
from silvergold_agents.networks.embedding_bag import sum_bags
from silvergold_env.engine.bits import SIDE
from silvergold_env.engine.state import ACTIONS
from silvergold_env.game.rules import Rules

ISLAND_SCALE = 0.25  # an island has many more patterns than a move changes


def weight_shapes(settings: PlacementSettings) -> dict[str, tuple[int, ...]]:
    """The weights that playing needs. A model file also has the critic's."""
    width, game_width = settings.width, settings.game_width
    layers: dict[str, tuple[int, ...]] = {
        "game_layer": (game_width, GAME_FEATURES + width),
        "game_to_moves": (2 * width, game_width),
        **{f"trunk.{layer}": (width, width, 3, 3) for layer in range(settings.trunk_layers)},
    }
    return {
        "cards": (CARD_KEYS, width),
        "patterns": (settings.pattern_count, width),
        "move_layer": (COUNT_FEATURES, width),
        "shortcut": (COUNT_FEATURES,),
        **{f"{name}.weight": shape for name, shape in layers.items()},
        **{f"{name}.bias": shape[:1] for name, shape in layers.items()},
    }


class PlacementForward:
    """Mirrors `PlacementNetwork.score_moves` line by line."""

    def __init__(self, weights: Mapping[str, np.ndarray], rules: Rules, settings: PlacementSettings) -> None:
        self._weights, self._rules, self._settings = weights, rules, settings
        self._table = np.concatenate([weights["cards"], weights["patterns"], -weights["patterns"]])
        self._move_layer = Matrix(weights["move_layer"])
        self._matrices = {
            name: Matrix(each.reshape(len(each), -1).T) for name, each in weights.items() if name.endswith(".weight")
        }
        self._game_scale, self._move_scale = settings.game_scale, settings.move_scale

    def _layer(self, name: str, values: np.ndarray) -> np.ndarray:
        return self._matrices[f"{name}.weight"].times(values) + self._weights[f"{name}.bias"]

    def _trunk(self, cells: np.ndarray) -> np.ndarray:
        for layer in range(self._settings.trunk_layers):
            padded = np.pad(np.maximum(cells, 0), ((0, 0), (1, 1), (1, 1), (0, 0)))
            windows = sliding_window_view(padded, (3, 3), axis=(1, 2)).reshape(*cells.shape[:3], -1)
            cells = cells + self._layer(f"trunk.{layer}", windows)
        return cells.reshape(-1, self._settings.width)

    def __call__(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """(n, 2049) logits, minus infinity where the mask forbids."""
        inputs, weights = encode(observations, masks, self._rules, self._settings), self._weights
        games, game_of_move = len(masks), inputs.game_of_move
        island = sum_bags(weights["patterns"], *inputs.all_cells())
        game = np.hstack([inputs.game_features * self._game_scale, island * ISLAND_SCALE])
        shift, reading = np.hsplit(self._layer("game_to_moves", np.maximum(self._layer("game_layer", game), 0)), 2)
        changes = inputs.changes * self._move_scale
        moves = (
            sum_bags(self._table, inputs.keys, inputs.first_key) + self._move_layer.times(changes) + shift[game_of_move]
        )
        if self._settings.trunk_layers:
            cells = weights["patterns"][inputs.cell_patterns].reshape(games, SIDE, SIDE, -1)
            moves += sum_bags(self._trunk(cells), *inputs.covered_cells())
        logits = np.full((games, ACTIONS), -np.inf, np.float32)
        scores = np.einsum("mw,mw->m", np.maximum(moves, 0), reading[game_of_move]) + np.einsum(
            "mc,c->m", changes, weights["shortcut"]
        )
        logits[game_of_move, inputs.actions] = scores
        return logits
