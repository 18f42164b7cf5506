"""An island with its symbols and placed shapes."""

import functools
import math

from PIL import Image, ImageDraw

from silvergold_env.engine.bits import CELLS, SIDE
from silvergold_env.game.rules import SYMBOLS
from silvergold_env.game.shapes import CELL_NAMES, GOAL_LETTERS
from silvergold_env.game.shapes import SEA as SEA_MARK
from silvergold_env.render import glyphs, stencils
from silvergold_env.render.canvas import (
    COAST,
    FAINT,
    GOAL_COLOURS,
    GOLD,
    GRID,
    INK,
    LAND,
    PANEL,
    PAPER,
    SEA,
    SILVER,
    WAVE,
    Canvas,
)
from silvergold_env.render.scene import ShownSeat

CELL, SHORE = 40, 8
SIZE = SIDE * CELL + 2 * SHORE
_SYMBOL = 24
_WAVE = tuple((step / 12 - 1, 0.16 * math.sin(step * math.pi / 6)) for step in range(25))


def symbol(name: str, goal: int, size: int) -> tuple[Image.Image, str]:
    """The stencil and colour of a goal's symbol."""
    if name in SYMBOLS:
        return stencils.glyph(glyphs.NAMED[name], size), GOAL_COLOURS[list(SYMBOLS).index(name)]
    return stencils.glyph(glyphs.SPARE[goal], size), GOAL_COLOURS[goal]


def _centre(cell: int) -> tuple[int, int]:
    return SHORE + cell % SIDE * CELL + CELL // 2, SHORE + cell // SIDE * CELL + CELL // 2


def _symbol_at(island: str, names: tuple[str, ...], cell: int) -> tuple[Image.Image, str] | None:
    goal = GOAL_LETTERS.find(island[cell])
    return None if goal < 0 else symbol(names[goal], goal, _SYMBOL)


@functools.lru_cache(maxsize=16)
def _bare(island: str, names: tuple[str, ...]) -> Image.Image:
    canvas = Canvas(Image.new("RGB", (SIZE, SIZE), PANEL))
    canvas.box(0, 0, SIZE, SIZE, SEA, radius=10)
    land = tuple(cell for cell in range(CELLS) if island[cell] != SEA_MARK)
    canvas.fill(stencils.piece(land, CELL, 0, 7), SHORE, SHORE, COAST)
    inland = stencils.piece(land, CELL, 1.5, 5.5)
    ground = Image.new("RGB", inland.size, LAND)
    pen = ImageDraw.Draw(ground)
    for line in range(CELL, SIDE * CELL, CELL):
        pen.line((line, 0, line, SIZE), GRID)
        pen.line((0, line, SIZE, line), GRID)
    canvas.image.paste(ground, (SHORE, SHORE), inland)
    for cell in range(CELLS):
        x, y = _centre(cell)
        if island[cell] == SEA_MARK:
            for offset in (-5, 5):
                canvas.stamp(stencils.stroke(_WAVE, 22, 1.75), x, y + offset, WAVE)
        elif printed := _symbol_at(island, names, cell):
            canvas.stamp(printed[0], x, y, printed[1])
    return canvas.image


def _lay(canvas: Canvas, cells: tuple[int, ...], inset: float, colour: str) -> None:
    # Moved to the corner, equal shapes share a stencil.
    row, column = min(cells) // SIDE, min(cell % SIDE for cell in cells)
    stencil = stencils.piece(tuple(cell - row * SIDE - column for cell in cells), CELL, inset, 10 - inset)
    canvas.fill(stencil, SHORE + column * CELL, SHORE + row * CELL, colour)


def paint_coordinates(canvas: Canvas, left: int, top: int) -> None:
    """The columns' letters and the rows' numbers, around an island whose corner is at (left, top)."""
    for index in range(SIDE):
        along = _centre(index)[0]
        canvas.text(CELL_NAMES[index][0], left + along, top - 11, 13, FAINT, align=0.5)
        canvas.text(str(index + 1), left - 10, top + along, 13, FAINT, align=0.5)


def paint_island(seat: ShownSeat) -> Image.Image:
    names = tuple(goal.name for goal in seat.goals)
    canvas = Canvas(_bare(seat.island, names).copy())
    layers = [(cells, 3.5, SILVER, PAPER) for cells in seat.placed]
    if seat.highlight:
        layers.append((seat.highlight, 5.0, GOLD, INK))
    for cells, inset, colour, symbol_colour in layers:
        _lay(canvas, cells, 2.5, INK)
        _lay(canvas, cells, inset, colour)
        for cell in cells:
            if printed := _symbol_at(seat.island, names, cell):
                canvas.stamp(printed[0], *_centre(cell), symbol_colour)
            else:  # a stud, so that the shape's cells can be counted
                canvas.stamp(stencils.box(4, 4, 2), *_centre(cell), symbol_colour)
    return canvas.image
