"""The eight ways to turn and mirror the islands. The rules treat all of them alike."""

import dataclasses
import functools

import numpy as np
from numpy.typing import ArrayLike

from silvergold_env.engine.bits import CELLS, SIDE
from silvergold_env.engine.state import ACTIONS, ORIENTATIONS, SLOTS, STRIKE
from silvergold_env.game.shapes import board_of, cells_on, corner_cells, oriented
from silvergold_env.game.turn_reader import reader_for

_PLACEMENTS = ORIENTATIONS * CELLS  # of one slot


@dataclasses.dataclass(frozen=True)
class Symmetry:
    """One of `SYMMETRIES`. Like a card's orientation, it mirrors left and right, and then turns clockwise.

    Every method takes a batch and returns a new array. Cards are drawn in one orientation and stay so, and therefore
    `masks` and `actions` give the same for the observations before and after the symmetry.

    Attributes:
        mirrored: Whether it mirrors.
        turns: The quarter turns that follow, from 0 to 3.
    """

    mirrored: bool
    turns: int

    @property
    def inverse(self) -> "Symmetry":
        """The symmetry that undoes this one."""
        return self if self.mirrored else SYMMETRIES[-self.turns % 4]

    def observations(self, observations: ArrayLike) -> np.ndarray:
        """(n, planes, 8, 8) with every seat's island moved, and the tables and cards as they were.

        They may be afterstates, and scaled or of any numeric type, which is kept.
        """
        reader = reader_for()
        observations = reader.shaped(observations)
        names = reader.plane_names[observations.shape[1:]]
        islands = [index for index, name in enumerate(names) if "/" in name and not name.endswith("_table")]
        moved = observations.copy()
        moved[:, islands] = self._moved(observations[:, islands])
        return moved

    def masks(self, observations: ArrayLike, masks: ArrayLike) -> np.ndarray:
        """(n, 2049) with each entry moved to its action's image. That serves logits and probabilities too."""
        shapes, masks = _shapes_in_slots(observations), np.asarray(masks)
        if masks.shape != (len(shapes), ACTIONS):
            raise ValueError(f"masks must have the shape ({len(shapes)}, {ACTIONS}), not {masks.shape}")
        by_slot = masks[:, :STRIKE].reshape(len(masks), SLOTS, _PLACEMENTS).copy()
        for shape in np.unique(shapes).tolist():
            slots = shapes == shape
            by_slot[slots] = by_slot[slots].take(_images(self.inverse, shape), axis=1)
        return np.concatenate([by_slot.reshape(len(masks), STRIKE), masks[:, STRIKE:]], axis=1)

    def actions(self, observations: ArrayLike, actions: ArrayLike) -> np.ndarray:
        """int64 (n,): the actions that lay the same cards on the images of the same cells.

        The strike stays as it is, and so does an action that is legal on no island.
        """
        shapes, actions = _shapes_in_slots(observations), np.asarray(actions)
        if actions.shape != (len(shapes),) or actions.dtype.kind not in "iu":
            raise ValueError(
                f"actions must be integers of shape ({len(shapes)},), not {actions.dtype} of shape {actions.shape}"
            )
        if (outside := (actions < 0) | (actions > STRIKE)).any():
            raise ValueError(f"an action must be from 0 to {STRIKE}, not {actions[outside][0]}")
        slots, placements = np.divmod(actions.astype(np.int64), _PLACEMENTS)
        played = np.pad(shapes, ((0, 0), (0, 1)))[np.arange(len(slots)), slots]  # a strike has no shape
        for shape in np.unique(played).tolist():
            placements[played == shape] = _images(self, shape)[placements[played == shape]]
        return slots * _PLACEMENTS + placements

    def _moved(self, grids: np.ndarray) -> np.ndarray:
        return np.rot90(grids[..., ::-1] if self.mirrored else grids, -self.turns, axes=(-2, -1))


SYMMETRIES = tuple(Symmetry(mirrored, turns) for mirrored in (False, True) for turns in range(4))
"""The eight symmetries, numbered like the orientations of a card. The first is the identity."""


def _shapes_in_slots(observations: ArrayLike) -> np.ndarray:
    """uint64 (n, slots): each card's drawing as a board. The planes show it, so shapes of one's own need no rules."""
    reader = reader_for()
    observations = reader.observations(observations)
    first = reader.plane_names[observations.shape[1:]].index("card_0")
    drawings = observations[:, first : first + SLOTS].reshape(len(observations), SLOTS, CELLS)
    return np.packbits(drawings, axis=-1, bitorder="little").view("<u8")[..., 0]


@functools.lru_cache(maxsize=1024)
def _images(symmetry: Symmetry, shape: int) -> np.ndarray:
    """The image of each of a slot's placements. Those that repeat an orientation or leave the board stay in place."""
    images = np.arange(_PLACEMENTS)
    if not shape:
        return images
    rows, columns = np.divmod(cells_on(shape), SIDE)
    grid = np.full((rows.max() + 1, columns.max() + 1), ".")
    grid[rows, columns] = "#"
    placements: dict[int, int] = {}  # by the cells that they cover
    for orientation in range(ORIENTATIONS):
        turned = oriented("/".join(map("".join, grid)), orientation)
        corner = board_of(corner_cells(turned))
        for position in corner_cells(np.ones(SIDE + 1 - np.array(turned.shape))):
            placements.setdefault(corner << position, orientation * CELLS + position)
    image_of_cell = symmetry.inverse._moved(np.arange(CELLS).reshape(SIDE, SIDE)).ravel().tolist()
    for cells, placement in placements.items():
        images[placement] = placements[board_of(image_of_cell[cell] for cell in cells_on(cells))]
    return images
