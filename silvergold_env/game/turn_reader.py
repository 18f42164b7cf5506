"""Checking the observations and masks that a caller hands in, and giving them as kernels read them."""

import functools
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from silvergold_env.engine.bits import CELLS, SIDE, gather
from silvergold_env.engine.jit.compiler import kernel
from silvergold_env.engine.observation import v0
from silvergold_env.engine.observation.versions import LAYOUTS, OBSERVATION_SHAPES
from silvergold_env.engine.state import ACTIONS, DRAWN_SLOT, MAX_COUNT, MAX_SHAPES, SLOTS, STRIKE
from silvergold_env.game.lookup_tables import card_table
from silvergold_env.game.rules import Rules
from silvergold_env.game.shapes import SHAPES

_BUILT_IN = len(SHAPES)
_NEVER_LEGAL = STRIKE - 1  # only a card of one cell fits at the last position, and it has no last orientation
_UNCHANGED = "pass the planes as the environment gives them, not scaled, normalised or turned"
_ALTERED, _OTHER_SHAPES, _NOT_TO_MOVE, _FAULTS = range(1, 5)
_CAUSES = {
    _ALTERED: f"is not one that the game could give: {_UNCHANGED}",
    _OTHER_SHAPES: "shows a card whose shape is not in the rules that were given: pass the game's own as `rules`",
    _NOT_TO_MOVE: "is that of a seat that is not to move: ask only the mover of a game in progress",
}


@kernel
def _copy_counts(values: np.ndarray, out: np.ndarray) -> bool:
    """Whether all were whole numbers that a plane can hold."""
    faults = 0
    for index in range(len(values)):
        count = np.int32(values[index] if (values[index] >= 0) & (values[index] <= MAX_COUNT) else values.dtype.type(0))
        out[index] = count
        faults |= values.dtype.type(count) != values[index]
    return not faults


@kernel
def _copy_truths(values: np.ndarray, out: np.ndarray) -> bool:
    """Whether none was negative or NaN."""
    faults = 0
    for index in range(len(values)):
        out[index] = values[index] != 0
        faults |= not values[index] >= 0
    return not faults


@kernel
def _find_fault(observations: np.ndarray, shapes: np.ndarray, places: tuple[int, int], movers_only: bool) -> int:
    """The first faulty observation's index times `_FAULTS`, plus its fault; or 0.

    A card is shown twice, as a drawing and as a number. Scaling, turning or reordering the planes parts the two.
    """
    first_card, shared_table = places
    for index in range(len(observations)):
        planes, table = observations[index], observations[index, shared_table].flat
        for slot in range(SLOTS):
            number = table[v0.SLOT_CARD + slot]
            if not 0 <= number <= MAX_SHAPES:
                return index * _FAULTS + _ALTERED
            is_checked = number < len(shapes) and (slot == DRAWN_SLOT or number > _BUILT_IN)
            if is_checked and gather(planes, (first_card + slot) * CELLS) != shapes[number]:
                return index * _FAULTS + (_OTHER_SHAPES if number > _BUILT_IN else _ALTERED)
        for card in range(_BUILT_IN, len(shapes) - 1):
            if table[v0.UNSEEN + card] and not shapes[1 + card]:
                return index * _FAULTS + _OTHER_SHAPES
        if movers_only and table[v0.TO_MOVE] and table[v0.SLOT_CARD + DRAWN_SLOT]:
            return index * _FAULTS + _NOT_TO_MOVE
    return 0


def _to_int8(values: np.ndarray, convert: Callable[[np.ndarray, np.ndarray], bool]) -> np.ndarray | None:
    kind = values.dtype if values.dtype in (np.float32, np.int64, np.uint8) else np.float64
    out = np.empty(values.shape, np.int8)
    return out if convert(np.ascontiguousarray(values, kind).reshape(-1), out.reshape(-1)) else None


def _for_kernels(array: np.ndarray) -> np.ndarray:
    flags = array.flags
    return array if flags.c_contiguous and flags.writeable else array.copy()


def read_masks(masks: ArrayLike, games: int) -> np.ndarray:
    """Masks as kernels read them: int8 in C order, and not zero where an action is allowed."""
    masks = np.asarray(masks)
    if masks.shape != (games, ACTIONS) or masks.dtype.kind not in "biuf":
        raise ValueError(
            f"masks must be numbers of shape ({games}, {ACTIONS}), not {masks.dtype} of shape {masks.shape}"
        )
    read = masks.view(np.int8) if masks.itemsize == 1 else _to_int8(masks, _copy_truths)
    # Every mask that marks the illegal actions marks this one, so the others need not be looked at.
    if read is not None and np.count_nonzero(read[:, _NEVER_LEGAL]):
        marked = np.count_nonzero(read, axis=1)
        read = None if masks.min() < 0 or ((marked > ACTIONS // 2) & (marked < ACTIONS)).any() else read
    if read is None:
        raise ValueError(
            "masks must hold 1 for a legal action and 0 for any other, but these hold NaN or negative numbers, or "
            "mark the illegal actions. For a mask of 0 and -inf, or an inverted one, pass `masks == 0`"
        )
    return _for_kernels(read)


class TurnReader:
    """Checks observations and masks, and gives them as kernels read them: int8, in C order, and of matching shapes.

    With `rules`, the observations must be in their version and show their shapes of cards. Nothing else of the rules
    is compared, since an observation shows it. With `movers_only`, each must be that of the seat to move.
    """

    def __init__(self, rules: Rules | None = None, movers_only: bool = False) -> None:
        shapes = card_table(rules or Rules())["shape"][0, : MAX_SHAPES if rules else _BUILT_IN, 0]
        self._shapes, self._movers_only = np.insert(shapes, 0, 0), movers_only  # by a card's number in the planes
        self._places: dict[tuple[int, ...], tuple[int, int]] = {}
        self.plane_names: dict[tuple[int, ...], list[str]] = {}  # by the shape of one observation
        for version in [rules.version] if rules else range(len(LAYOUTS)):
            for players, shape in OBSERVATION_SHAPES[version].items():
                names = [plane.name for plane in LAYOUTS[version].observation_planes(players)]
                self.plane_names.setdefault(shape, names)
                self._places.setdefault(shape, (names.index("card_0"), names.index("shared_table")))

    def shaped(self, observations: ArrayLike) -> np.ndarray:
        """The observations as an array, with only their shape checked."""
        observations = np.asarray(observations)
        if observations.shape[1:] not in self._places or observations.dtype.kind not in "iuf":
            raise ValueError(
                f"observations must be numbers of shape (n, planes, 8, 8), not {observations.dtype} of shape "
                f"{observations.shape}; for one game, pass observation[None] and mask[None]"
            )
        return observations

    def observations(self, observations: ArrayLike) -> np.ndarray:
        given = self.shaped(observations)
        read = _for_kernels(given) if given.dtype == np.int8 else _to_int8(given, _copy_counts)
        if read is None:
            odd = given[~np.isin(given, range(MAX_COUNT + 1))][0]
            raise ValueError(f"observations hold whole numbers from 0 to {MAX_COUNT}, not {odd:g}: {_UNCHANGED}")
        if found := _find_fault(read, self._shapes, self._places[read.shape[1:]], self._movers_only):
            raise ValueError(f"observation {found // _FAULTS} {_CAUSES[found % _FAULTS]}")
        return read

    def __call__(self, observations: ArrayLike, masks: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        observations = self.observations(observations)
        return observations, read_masks(masks, len(observations))

    def rules_shown(self, observations: np.ndarray) -> set[tuple[int, ...]]:
        """The numbers of the goal rule and the hand rule, for each pair that some checked observation shows."""
        row, column = divmod(v0.GOAL_RULE, SIDE)
        return set(
            map(tuple, observations[:, self._places[observations.shape[1:]][1], row, column : column + 2].tolist())
        )


reader_for = functools.lru_cache(maxsize=64)(TurnReader)


def read_turns(observations: ArrayLike, masks: ArrayLike, rules: Rules | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The gate for whatever takes observations and masks: see `TurnReader`."""
    return reader_for(rules)(observations, masks)
