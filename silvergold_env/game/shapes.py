"""Shapes and islands as people draw them, and as boards."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from silvergold_env.engine.bits import CELLS, SIDE
from silvergold_env.engine.state import MAX_GOALS, ORIENTATIONS
from silvergold_env.io import fields

SHAPES = {
    "I2": "##",
    "I3": "###",
    "L3": "#./##",
    "I4": "####",
    "O4": "##/##",
    "T4": "###/.#.",
    "S4": ".##/##.",
    "L4": "###/#..",
    "X5": ".#./###/.#.",
    "U5": "#.#/###",
    "P5": "###/##.",
    "V5": "#../#../###",
    "W5": "#../##./.##",
}
SEA, PLAIN = "~", "."
GOAL_LETTERS = "abcdefgh"[:MAX_GOALS]
CELL_NAMES = tuple(f"{column}{row + 1}" for row in range(SIDE) for column in "abcdefgh")


def board_of(cells: Iterable[int]) -> int:
    return sum(1 << cell for cell in set(cells))


def cells_on(board: Any) -> list[int]:
    board = int(board)
    return [cell for cell in range(CELLS) if board >> cell & 1]


def pieces(board: int, joined_right: int, joined_down: int) -> list[list[int]]:
    """The cells of a board, grouped by the edges that join them."""
    groups, left = [], set(cells_on(board))
    while left:
        group = [min(left)]
        left -= set(group)
        for cell in group:
            for other in (cell - SIDE, cell - 1, cell + 1, cell + SIDE):
                joins = joined_right if abs(other - cell) == 1 else joined_down
                if other in left and joins >> min(cell, other) & 1:
                    left.remove(other)
                    group.append(other)
        groups.append(sorted(group))
    return groups


def joins(cells: Sequence[int]) -> tuple[int, int]:
    """Which of the cells have another of them to their right, and which have one below."""
    right = board_of(cell for cell in cells if cell + 1 in cells and cell % SIDE != SIDE - 1)
    return right, board_of(cell for cell in cells if cell + SIDE in cells)


def oriented(drawing: str, orientation: int) -> np.ndarray:
    """A drawing as a grid of booleans: mirrored from orientation 4 on, then turned clockwise."""
    grid = np.array([[mark == "#" for mark in row] for row in drawing.split("/")])
    return np.rot90(grid[:, ::-1] if orientation >= 4 else grid, -(orientation % 4))


def lowest_orientation(drawing: str, grid: np.ndarray) -> int:
    """The lowest orientation in which a drawing is this grid. Actions use no other."""
    return next(each for each in range(ORIENTATIONS) if np.array_equal(oriented(drawing, each), grid))


def corner_cells(grid: np.ndarray) -> list[int]:
    """The cells that a grid covers when it lies in the top-left corner."""
    return [int(row * SIDE + column) for row, column in np.argwhere(grid)]


def read_drawing(value: Any) -> str:
    """A shape's drawing, trimmed to its bounding box."""
    if isinstance(value, list | tuple) and all(isinstance(row, str) for row in value):
        value = "/".join(value)
    value = fields.as_seen(value) if isinstance(value, str) else value
    if not isinstance(value, str) or "#" not in value or set(value) - set("#./ \n"):
        raise ValueError(
            f"draw it with '#', '.' and '/' between rows, not {fields.quote(value)} "
            "(in YAML, put the drawing in quotes: '#' starts a comment)"
        )
    rows = value.replace(" ", "").replace("\n", "/").split("/")
    marked = [(row, column) for row, text in enumerate(rows) for column, mark in enumerate(text) if mark == "#"]
    (top, left), (bottom, right) = np.min(marked, axis=0), np.max(marked, axis=0)
    if bottom - top >= SIDE or right - left >= SIDE:
        raise ValueError(f"it does not fit the {SIDE}x{SIDE} board")
    drawing = "/".join(row.ljust(right + 1, ".")[left : right + 1] for row in rows[top : bottom + 1])
    cells = corner_cells(oriented(drawing, 0))
    if (parts := len(pieces(board_of(cells), *joins(cells)))) > 1:
        raise ValueError(f"it is in {parts} pieces, and a shape's cells must share edges")
    return drawing


def read_island(value: Any, symbols: Sequence[tuple[str, int]]) -> tuple[str, ...]:
    """An island's rows, checked against the name and number of each symbol that it must show."""
    value = fields.as_seen(value).replace("/", " ").split() if isinstance(value, str) else value
    rows = fields.sequence(value, "island", SIDE, SIDE)
    rows = [fields.as_seen(row).strip().lower() if isinstance(row, str) else row for row in rows]
    for number, row in enumerate(rows, 1):
        if not isinstance(row, str) or len(row) != SIDE or set(row) - set(SEA + PLAIN + GOAL_LETTERS):
            raise ValueError(f"island row {number} must be {SIDE} of '~', '.' and 'a' to 'h', not {fields.quote(row)}")
    marks = "".join(rows)
    if marks == SEA * CELLS:
        raise ValueError("the island has no land")
    for letter, (name, number) in zip(GOAL_LETTERS, symbols, strict=False):
        if marks.count(letter) != number:
            raise ValueError(
                f"the island shows {marks.count(letter)} of {letter!r}, but goal {name!r} has the number {number}"
            )
    for letter in GOAL_LETTERS[len(symbols) :]:
        if letter in marks:
            raise ValueError(f"the island shows the symbol {letter!r}, which no goal has")
    return tuple(rows)


def island_boards(rows: Sequence[str]) -> tuple[int, list[int]]:
    """An island's land, and the cells of each goal's symbol."""
    marks = "".join(rows)
    symbols = [board_of(cell for cell in range(CELLS) if marks[cell] == letter) for letter in GOAL_LETTERS]
    return board_of(cell for cell in range(CELLS) if marks[cell] != SEA), symbols


def island_rows(land: Any, symbols: Iterable[Any]) -> list[str]:
    marks = [SEA] * CELLS
    for mark, board in zip(PLAIN + GOAL_LETTERS, (land, *symbols), strict=True):
        for cell in cells_on(board):
            marks[cell] = mark
    return ["".join(marks[start : start + SIDE]) for start in range(0, CELLS, SIDE)]
