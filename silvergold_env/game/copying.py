"""Copies that share nothing with the original."""

import copy
from typing import Any, Self

import numpy as np


class IndependentCopies:
    """Makes `copy.copy` deep, and an unpickled object the owner of its arrays.

    Dask and joblib unpickle arrays as views of their own buffers, which may be shared or read-only.
    """

    def __copy__(self) -> Self:
        return copy.deepcopy(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({key: np.array(it) if isinstance(it, np.ndarray) else it for key, it in state.items()})
