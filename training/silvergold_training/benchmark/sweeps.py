"""Sweeps: a list of values, where an algorithm takes one number or truth value, makes a row for each."""

import itertools
import math
from typing import Any

from silvergold_agents.references import import_named
from silvergold_env.io import fields
from silvergold_training.benchmark.config import AlgorithmEntry, BenchmarkConfig
from silvergold_training.benchmark.resolution import defaults_of, reference_of

_MOST_ROWS = 64


def _swept_settings(entry: AlgorithmEntry) -> dict[str, list[Any]]:
    defaults = defaults_of(import_named(reference_of(entry.algorithm)))
    single = [name for name, default in defaults.items() if isinstance(default, int | float)]
    return {
        key: fields.sequence(values, key, 1)
        for key, values in entry.settings.items()
        if isinstance(values, list | tuple) and fields.match(key, single)
    }


def _rows(entry: AlgorithmEntry, swept: dict[str, list[Any]]) -> list[AlgorithmEntry]:
    if (count := math.prod(map(len, swept.values()))) > _MOST_ROWS:
        raise ValueError(f"its lists make {count} combinations, and a report has at most {_MOST_ROWS} rows")
    rows = []
    for values in itertools.product(*swept.values()):
        chosen = dict(zip(swept, values, strict=True))
        label = " ".join([entry.label, *(f"{key}={value}" for key, value in chosen.items())])
        rows.append(AlgorithmEntry(label, entry.algorithm, {**entry.settings, **chosen}))
    return rows


def expand_sweeps(config: BenchmarkConfig) -> tuple[BenchmarkConfig, dict[str, list[str]]]:
    """The config with a row for each combination, and the labels that each swept row has become.

    A sweep is there to choose settings, so a config that has one is measured on tuning deals.
    """
    entries, sweeps = [], {}
    for entry in config.algorithms:
        with fields.within(f"algorithms: {entry.label}"):
            swept = _swept_settings(entry)
            entries += (rows := _rows(entry, swept))
        if swept:
            sweeps[entry.label] = [row.label for row in rows]
    return config.changed({"algorithms": entries, "purpose": "tuning"}) if sweeps else config, sweeps
