"""SplitMix64. Deals are made of these exact numbers, so a change here is a new version of the rules.

A generator is a uint64 array of one element.
"""

from typing import Any

import numpy as np

from silvergold_env.engine.jit.compiler import inlined, routine, widened

_STEP = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


@routine
def mix(value: Any) -> Any:
    """A one-to-one scramble of 64 bits."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@routine
def stream(seed: Any, index: int) -> Any:
    """The state of the `index`-th of the unrelated generators that one seed gives."""
    return mix(mix(seed + _STEP) + np.uint64(index) * _STEP)


@routine
def next_bits(rng: np.ndarray) -> Any:
    rng[0] += _STEP
    return mix(rng[0])


@routine
def below(rng: np.ndarray, bound: int) -> Any:
    """A uniform integer from 0 to `bound - 1`. The bias is under `bound / 2**32`."""
    return widened(((next_bits(rng) >> _HALF) * np.uint64(bound)) >> _HALF)


@inlined
def pick_to_front(rng: np.ndarray, items: np.ndarray, length: int, picks: int) -> None:
    """Bring `picks` of the first `length` items to the front, at random. Picking them all is a shuffle."""
    for place in range(np.uint64(picks)):  # unsigned, or Numba would test each index for being counted from the end
        other = place + np.uint64(below(rng, length - widened(place)))
        items[place], items[other] = items[other], items[place]
