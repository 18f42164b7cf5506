"""Numbers for what surrounds a cell. Surroundings that are turned or mirrored copies can share a number."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from silvergold_env.engine.bits import CELLS, SIDE, Board
from silvergold_env.engine.jit.compiler import routine

RING = [(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1)]


def symmetry_classes(offsets: Sequence[tuple[int, int]], states: int) -> np.ndarray:
    """A class for each pattern of the cells at `offsets`, which is read as digits in base `states`, lowest first."""
    powers = states ** np.arange(len(offsets))
    digits = np.arange(states ** len(offsets))[:, None] // powers % states
    images = []
    for mirror in (1, -1):
        moved = [(row, column * mirror) for row, column in offsets]
        for _ in range(4):
            moved = [(column, -row) for row, column in moved]
            images.append(digits @ powers[[offsets.index(offset) for offset in moved]])
    return np.unique(np.min(images, axis=0), return_inverse=True)[1].astype(np.int32)


def within_board(offsets: Sequence[tuple[int, int]]) -> np.ndarray:
    """For each cell, a bit for each of the offsets that stays on the board."""
    return np.array(
        [
            sum(
                1 << bit
                for bit, (down, right) in enumerate(offsets)
                if 0 <= row + down < SIDE and 0 <= column + right < SIDE
            )
            for row, column in (divmod(cell, SIDE) for cell in range(CELLS))
        ],
        np.uint64,
    )


RING_PATTERNS = 3 ** len(RING)
RING_CLASSES = symmetry_classes(RING, 3)
_RING_ON_BOARD = within_board(RING)
BITS_AS_DIGITS = np.array([int(f"{bits:b}", 3) for bits in range(2 ** len(RING))], np.int32)

_DIAMOND = [(row, column) for row in range(-2, 3) for column in range(-2, 3) if abs(row) + abs(column) <= 2]
_DIAMOND_CLASSES = symmetry_classes(_DIAMOND, 2)
_DIAMOND_ON_BOARD = within_board(_DIAMOND)
DIAMONDS = int(_DIAMOND_CLASSES.max()) + 1


@routine
def turned_to(board: Board, cell: int) -> Board:
    """The board's bits, rotated so that `cell` (modulo 64) is the lowest."""
    return (board >> np.uint64(cell % CELLS)) | (board << np.uint64(-cell % CELLS))


@routine
def _bits_at(window: Board, row: int, column: int, length: int, place: int) -> Board:
    """A run of cells from one row of a window, moved to bit `place`."""
    return ((window >> np.uint64(row * SIDE + column)) & np.uint64((1 << length) - 1)) << np.uint64(place)


@routine
def corner_bits(board: Board) -> Board:
    """The 3x3 cells at the top left, as nine bits."""
    return _bits_at(board, 0, 0, 3, 0) | _bits_at(board, 1, 0, 3, 3) | _bits_at(board, 2, 0, 3, 6)


@routine
def ring_bits(board: Board, cell: int) -> Board:
    """The 3x3 cells around one."""
    return corner_bits(turned_to(board, cell - SIDE - 1)) & _RING_ON_BOARD[cell]


@routine
def ring_pattern(free: Board, wanted: Board, cell: int) -> Any:
    """The 3x3 cells around one, each a digit: 0 blocked, 1 free, 2 free and wanted."""
    return BITS_AS_DIGITS[ring_bits(free, cell)] + BITS_AS_DIGITS[ring_bits(wanted & free, cell)]


@routine
def diamond_class(board: Board, cell: int) -> int:
    """The class of the cells within two steps."""
    window = turned_to(board, cell - 2 * SIDE - 2)
    top = _bits_at(window, 0, 2, 1, 0) | _bits_at(window, 1, 1, 3, 1)
    bottom = _bits_at(window, 3, 1, 3, 9) | _bits_at(window, 4, 2, 1, 12)
    return _DIAMOND_CLASSES[(top | _bits_at(window, 2, 0, 5, 4) | bottom) & _DIAMOND_ON_BOARD[cell]]
