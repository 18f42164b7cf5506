"""How the keys of a network's inputs are numbered, and how a model file records them."""

import hashlib
import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Count(NamedTuple):
    """A number that describes a seat's position."""

    name: str
    usual_change: float  # in one move, and
    usual_size: float  # in a position: the network divides by them
    from_cards: bool = False  # it asks which cards could cover which cells


def record_of(name: str, counts: Sequence[Count], sizes: Sequence[int]) -> dict[str, str]:
    """What a model file says of its features. The digest shows an edit that would shift or rescale its inputs."""
    return {"name": name, "digest": hashlib.sha256(json.dumps([counts, sizes]).encode()).hexdigest()[:12]}


def table_starts(*sizes: int) -> list[int]:
    """Where each kind of key begins in its table, and then the table's length."""
    return np.cumsum([0, *sizes]).tolist()
