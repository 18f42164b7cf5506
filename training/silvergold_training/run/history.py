"""The rows of a run's metrics."""

import dataclasses
from collections.abc import Iterable, Mapping

import numpy as np

_MAX_ROWS = 2000  # a longer run averages several rollouts in each

Figures = dict[str, float]


def means(figures: Iterable[Mapping[str, float]]) -> Figures:
    """The mean of each key, over the mappings that have it."""
    columns: dict[str, list[float]] = {}
    for each in figures:
        for key, figure in each.items():
            columns.setdefault(key, []).append(figure)
    return {key: float(np.mean(column)) for key, column in columns.items()}


@dataclasses.dataclass
class History:
    total_steps: int
    rows: list[Figures] = dataclasses.field(default_factory=list)
    pending: list[Figures] = dataclasses.field(default_factory=list)  # of the rollouts since the last row

    def add(self, clock: Figures, figures: Figures, must_show: bool) -> Figures | None:
        """Note a rollout's figures. Returns the row that they complete, if they do."""
        self.pending.append({key: figure for key, figure in figures.items() if np.isfinite(figure)})
        before = self.rows[-1]["steps"] if self.rows else 0
        if not must_show and clock["steps"] * _MAX_ROWS // self.total_steps == before * _MAX_ROWS // self.total_steps:
            return None
        self.rows.append(clock | means(self.pending))
        self.pending = []
        return self.rows[-1]
