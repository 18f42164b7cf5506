"""A scene as a picture: a heading, and a panel for each seat."""

import functools

from PIL import Image

from silvergold_env.render import glyphs, island, stencils
from silvergold_env.render.canvas import EDGE, FAINT, GAIN, GOLD, INK, LOSS, PANEL, PAPER, SILVER, Canvas
from silvergold_env.render.scene import FACE_DOWN, Card, Goal, Scene, ShownSeat

# In pixels. The picture's sides come to multiples of 16, which video encoders want.
_GAP, _HEADING = 16, 64
_PANEL_WIDTH, _PANEL_HEIGHT = 560, 544
_ISLAND_LEFT, _ISLAND_TOP = 28, 72
_GOALS_LEFT, _RIGHT = 380, _PANEL_WIDTH - 18
_CARDS_TOP, _CARD_WIDTH, _CARD_HEIGHT, _CARD_STEP = 420, 78, 92, 86
_MOST_PIPS, _MOST_CROSSES = 10, 16
_CROSS = ((-0.7, -0.7), (0.7, 0.7), (0.0, 0.0), (0.7, -0.7), (-0.7, 0.7))


def paint(scene: Scene) -> Image.Image:
    rows, columns = (2, 2) if len(scene.seats) == 4 else (1, len(scene.seats))
    width, height = _GAP + columns * (_PANEL_WIDTH + _GAP), _HEADING + rows * (_PANEL_HEIGHT + _GAP)
    canvas = Canvas(Image.new("RGB", (width, height), PAPER))
    _heading(canvas, scene)
    for index, seat in enumerate(scene.seats):
        row, column = divmod(index, columns)
        corner = _GAP + column * (_PANEL_WIDTH + _GAP), _HEADING + row * (_PANEL_HEIGHT + _GAP)
        canvas.image.paste(_panel(seat), corner)
    return canvas.image


def _heading(canvas: Canvas, scene: Scene) -> None:
    middle, right = _HEADING // 2, canvas.image.width - _GAP
    canvas.text(scene.status, _GAP + 2, middle, 22, INK, room=right - 150, bold=True)
    for depth in reversed(range(min(scene.deck_size, 3))):
        canvas.box(right - 38 + 3 * depth, middle - 18 - 2 * depth, 32, 41, PAPER, radius=6)
        canvas.box(right - 38 + 3 * depth, middle - 17 - 2 * depth, 31, 40, SILVER, radius=5)
    if not scene.deck_size:
        canvas.box(right - 38, middle - 17, 31, 40, EDGE, radius=5, line=1.5)
    canvas.text(str(scene.deck_size), right - 22, middle + 3, 16, PAPER if scene.deck_size else FAINT, 0.5, bold=True)
    canvas.text("deck", right - 46, middle + 3, 15, FAINT, align=1)


@functools.cache
def _empty_panel(stands_out: bool) -> Image.Image:
    canvas = Canvas(Image.new("RGB", (_PANEL_WIDTH, _PANEL_HEIGHT), PAPER))
    canvas.box(0, 0, _PANEL_WIDTH, _PANEL_HEIGHT, PANEL, radius=14)
    canvas.box(0, 0, _PANEL_WIDTH, _PANEL_HEIGHT, INK if stands_out else EDGE, radius=14, line=2 if stands_out else 1)
    island.paint_coordinates(canvas, _ISLAND_LEFT, _ISLAND_TOP)
    return canvas.image


def _panel(seat: ShownSeat) -> Image.Image:
    canvas = Canvas(_empty_panel(seat.standing in ("to move", "winner")).copy())
    _title(canvas, seat)
    canvas.image.paste(island.paint_island(seat), (_ISLAND_LEFT, _ISLAND_TOP))
    for index, goal in enumerate(seat.goals):
        _goal(canvas, goal, index, _ISLAND_TOP + island.SHORE + index * island.CELL + island.CELL // 2)
    for slot, card in enumerate(seat.slots):
        if slot or card:
            _card(canvas, card, slot, _ISLAND_LEFT + slot * _CARD_STEP)
    _strikes(canvas, seat.strikes)
    return canvas.image


def _signed(points: int) -> str:
    return f"{points:+}" if points else "0"


def _title(canvas: Canvas, seat: ShownSeat) -> None:
    x = _ISLAND_LEFT + canvas.text(seat.name, _ISLAND_LEFT, 30, 22, INK, room=290, bold=True) + 10
    if seat.standing:
        colour, letters = {"to move": (INK, PAPER), "winner": (GOLD, INK), "finisher": (EDGE, INK)}[seat.standing]
        canvas.box(x, 19, 76, 24, colour, radius=12)
        canvas.text(seat.standing, x + 38, 30, 14, letters, align=0.5, bold=True)
    width = canvas.text(str(seat.score), _RIGHT, 32, 32, INK, align=1, bold=True)
    canvas.text("score", _RIGHT - width - 6, 38, 15, FAINT, align=1)


def _goal(canvas: Canvas, goal: Goal, index: int, y: int) -> None:
    if goal.drawing is None:
        stencil, colour = island.symbol(goal.name, index, 24)
        canvas.stamp(stencil, _GOALS_LEFT + 10, y, colour)
    else:
        colour = SILVER
        paint_shape(canvas, goal.drawing, _GOALS_LEFT + 10, y, room=30, largest=9)
    left = _GOALS_LEFT + 31
    count = f"{goal.progress}/{goal.number}"
    width = canvas.text(goal.name, left - 1, y - 7, 13, INK, room=96 - 7 * len(count))
    canvas.text(count, left + width + 1, y - 7, 13, FAINT)
    if goal.number <= _MOST_PIPS:
        for pip in range(goal.number):
            done = pip < goal.progress
            canvas.box(left + pip * 10, y + 4, 8, 8, colour if done else FAINT, radius=4, line=0 if done else 0.75)
    else:
        canvas.box(left, y + 4, 98, 8, FAINT, radius=4, line=0.75)
        if goal.progress:
            canvas.box(left, y + 4, 8 + 90 * goal.progress // goal.number, 8, colour, radius=4)
    colour = GAIN if goal.points > 0 else LOSS if goal.points < 0 else FAINT
    canvas.text(_signed(goal.points), _RIGHT + 2, y, 16, colour, align=1, bold=goal.points > 0)


def paint_shape(canvas: Canvas, drawing: str, x: int, y: int, room: int, largest: int) -> None:
    """A card's drawing about (x, y), in squares of at most `largest` pixels."""
    rows = drawing.split("/")
    step = min(largest, room // max(len(rows), len(rows[0])))
    left, top = x - len(rows[0]) * step // 2, y - len(rows) * step // 2
    for row, marks in enumerate(rows):
        for column, mark in enumerate(marks):
            if mark == "#":
                canvas.box(left + column * step, top + row * step, step - 1, step - 1, SILVER, radius=step // 6)


def _card(canvas: Canvas, card: Card | None, slot: int, x: int) -> None:
    frame, middle = (x, _CARDS_TOP, _CARD_WIDTH, _CARD_HEIGHT), x + _CARD_WIDTH // 2
    canvas.text(f"slot {slot}" if slot else "drawn", middle, _CARDS_TOP + _CARD_HEIGHT + 13, 13, FAINT, align=0.5)
    if card is None:
        canvas.box(*frame, EDGE, line=1)
    elif card is FACE_DOWN:
        canvas.box(*frame, SILVER)
        canvas.box(x + 6, _CARDS_TOP + 6, _CARD_WIDTH - 12, _CARD_HEIGHT - 12, EDGE, radius=4, line=1)
        canvas.stamp(stencils.glyph(glyphs.NAMED["diamond"], 30), middle, _CARDS_TOP + _CARD_HEIGHT // 2, GOLD)
    else:
        canvas.box(*frame, PAPER)
        canvas.box(*frame, FAINT if slot else INK, line=1 if slot else 2.5)
        paint_shape(canvas, card.drawing, middle + 1, _CARDS_TOP + 38, room=64, largest=16)
        canvas.text(card.name, middle, _CARDS_TOP + _CARD_HEIGHT - 14, 14, INK, align=0.5, room=_CARD_WIDTH - 10)


def _strikes(canvas: Canvas, strikes: int) -> None:
    canvas.text(f"{strikes} strike{'' if strikes == 1 else 's'}", _GOALS_LEFT - 1, _CARDS_TOP + 14, 15, FAINT)
    for strike in range(min(strikes, _MOST_CROSSES)):
        row, column = divmod(strike, _MOST_CROSSES // 2)
        canvas.fill(stencils.stroke(_CROSS, 16, 2.5), _GOALS_LEFT + column * 20, _CARDS_TOP + 30 + row * 20, LOSS)
