"""Products of small matrices on the calling thread. NumPy's `@` wakes BLAS threads, which then spin on every core."""

import numpy as np

from silvergold_env.engine.jit.compiler import kernel
from silvergold_env.engine.jit.simd_floats import WIDTH, filled, load, store


@kernel
def _multiply(values: np.ndarray, matrix: np.ndarray, out: np.ndarray) -> None:
    width = matrix.shape[1]
    for row in range(0, len(values), 2):  # two sums at once, so that one is added to while the other waits
        other = min(row + 1, len(values) - 1)
        for column in range(0, width, WIDTH):
            first = second = filled(0.0)
            for inner in range(len(matrix)):
                weights = load(matrix, inner * width + column)
                first += filled(values[row, inner]) * weights
                second += filled(values[other, inner]) * weights
            store(out, row * width + column, first)
            store(out, other * width + column, second)


class Matrix:
    """A right-hand factor: `Matrix(weights).times(values)` is `values @ weights`, in float32."""

    def __init__(self, weights: np.ndarray) -> None:
        self._rows, self._columns = weights.shape
        self._padded = np.ascontiguousarray(np.pad(weights, ((0, 0), (0, -self._columns % WIDTH))), np.float32)

    def times(self, values: np.ndarray) -> np.ndarray:
        if values.shape[-1] != self._rows:
            raise ValueError(f"cannot multiply {values.shape} by {self._rows, self._columns}")
        rows = np.ascontiguousarray(values, np.float32).reshape(-1, self._rows)
        out = np.empty((len(rows), self._padded.shape[1]), np.float32)
        _multiply(rows, self._padded, out)
        return out[:, : self._columns].reshape(*values.shape[:-1], self._columns)
