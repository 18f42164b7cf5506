"""Sums of rows of a table, and their gradient: `embedding_bag`, many times sooner than torch has it on a CPU.

Bag i holds the rows `keys[starts[i] : starts[i + 1]]`. A table's width is a multiple of `floats.WIDTH`.
"""

import numpy as np

from silvergold_env.engine.jit.compiler import kernel
from silvergold_env.engine.jit.simd_floats import WIDTH, filled, load, store


@kernel
def _sum_bags(table: np.ndarray, keys: np.ndarray, starts: np.ndarray, sums: np.ndarray) -> None:
    width = table.shape[1]
    for bag in range(len(sums)):
        for column in range(0, width, WIDTH):
            total = filled(0.0)
            for index in range(starts[bag], starts[bag + 1]):
                total += load(table, keys[index] * width + column)
            store(sums, bag * width + column, total)


@kernel
def add_to_rows(table: np.ndarray, keys: np.ndarray, starts: np.ndarray, gradients: np.ndarray) -> None:
    """Add each bag's gradient to the rows in that bag."""
    width = table.shape[1]
    for bag in range(len(gradients)):
        for column in range(0, width, WIDTH):
            gradient = load(gradients, bag * width + column)
            for index in range(starts[bag], starts[bag + 1]):
                start = keys[index] * width + column
                store(table, start, load(table, start) + gradient)


def sum_bags(table: np.ndarray, keys: np.ndarray, starts: np.ndarray) -> np.ndarray:
    sums = np.empty((len(starts) - 1, table.shape[1]), np.float32)
    _sum_bags(np.require(table, np.float32, ("C", "W")), keys, starts, sums)
    return sums
