"""The features of a batch of games, and the bags of table rows that they stand for."""

from typing import NamedTuple

import numpy as np

from silvergold_env.engine.bits import CELLS


class PlacementFeatures(NamedTuple):
    """The features of n games with m moves in all."""

    game_features: np.ndarray  # (n, game features)
    cell_patterns: np.ndarray  # (n, 64); 0 where the cell is not free
    details: np.ndarray  # (n, DETAIL_SLOTS), or (n, 0) without that setting; 0 in an empty slot
    first_move: np.ndarray  # (n + 1,)
    actions: np.ndarray  # (m,)
    cells: np.ndarray  # (m,) boards
    changes: np.ndarray  # (m, counts): how each move changes the mover's counts
    first_key: np.ndarray  # (m + 1,)
    keys: np.ndarray

    @property
    def game_of_move(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.game_features)), np.diff(self.first_move))

    def own_game(self) -> tuple[np.ndarray, np.ndarray]:
        """For each move, a bag that holds its game."""
        return self.game_of_move.astype(np.int32), np.arange(len(self.actions) + 1)

    def all_cells(self) -> tuple[np.ndarray, np.ndarray]:
        """For each game, a bag of its cells' patterns and its details."""
        kept = np.hstack([np.ones(self.cell_patterns.shape, bool), self.details != 0])
        return np.hstack([self.cell_patterns, self.details])[kept], np.concatenate([[0], kept.sum(axis=1).cumsum()])

    def with_only(self, moves: np.ndarray) -> "PlacementFeatures":
        """The features with only these moves, which are in ascending order."""
        if len(moves) and not (moves[0] >= 0 and moves[-1] < len(self.actions) and (moves[1:] >= moves[:-1]).all()):
            raise ValueError(f"moves must be in ascending order, from 0 to {len(self.actions) - 1}")
        lengths = self.first_key[moves + 1] - self.first_key[moves]
        first_key = np.concatenate([[0], np.cumsum(lengths)])
        keys = self.keys[np.repeat(self.first_key[moves] - first_key[:-1], lengths) + np.arange(first_key[-1])]
        chosen = self.actions[moves], self.cells[moves], self.changes[moves]
        games = self.game_features, self.cell_patterns, self.details, np.searchsorted(moves, self.first_move)
        return PlacementFeatures(*games, *chosen, first_key, keys)

    def covered_cells(self) -> tuple[np.ndarray, np.ndarray]:
        """Bags of the cells that each move covers, numbered through all the games."""
        move, cell = np.nonzero(np.unpackbits(self.cells.view(np.uint8), bitorder="little").reshape(-1, CELLS))
        starts = np.concatenate([[0], np.cumsum(np.bitwise_count(self.cells), dtype=np.int64)])
        return (self.game_of_move[move] * CELLS + cell).astype(np.int32), starts
