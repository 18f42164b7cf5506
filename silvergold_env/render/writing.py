"""A scene as plain text: ASCII but for users' own names, two seats abreast."""

from collections.abc import Sequence
from itertools import zip_longest

from rich.cells import cell_len, set_cell_size

from silvergold_env.engine.bits import SIDE
from silvergold_env.game.rules import SYMBOLS
from silvergold_env.game.shapes import CELL_NAMES, GOAL_LETTERS
from silvergold_env.render.scene import FACE_DOWN, Card, Goal, Scene, ShownSeat

_MARKS = dict(zip(SYMBOLS, "*^=o%(vW", strict=True))
_COVERED, _HIGHLIGHTED = "#", "@"
_SEAT_WIDTH = 38
_NAME_WIDTH, _GOAL_WIDTH = 18, 8


def write(scene: Scene) -> str:
    lines = [f"{scene.status}  |  deck {scene.deck_size}"]
    blocks = [_seat(seat) for seat in scene.seats]
    for first in range(0, len(blocks), 2):
        lines += ["", *_abreast(blocks[first : first + 2], _SEAT_WIDTH, gap=3)]
    return "\n".join(lines)


def _abreast(blocks: Sequence[Sequence[str]], least_width: int, gap: int) -> list[str]:
    widths = [max(least_width, *map(cell_len, block)) + gap for block in blocks]
    return ["".join(map(set_cell_size, row, widths)).rstrip() for row in zip_longest(*blocks, fillvalue="")]


def _shortened(name: str, width: int) -> str:
    return name if cell_len(name) <= width else set_cell_size(name, width - 2) + ".."


def _seat(seat: ShownSeat) -> list[str]:
    title = f"{_shortened(seat.name, _NAME_WIDTH)}: {seat.score}" + (f" ({seat.standing})" if seat.standing else "")
    marks = {
        letter: " " if goal.drawing else _MARKS.get(goal.name, letter.upper())
        for letter, goal in zip(GOAL_LETTERS, seat.goals, strict=False)
    }
    counts = [f"strikes {seat.strikes}", *map(_goal, seat.goals, marks.values())]
    cards = [_card(slot, card) for slot, card in enumerate(seat.slots) if slot or card]
    return [title, *_abreast([_island(seat, marks), counts], 0, gap=2), "", *_abreast(cards, 7, gap=2)]


def _island(seat: ShownSeat, marks: dict[str, str]) -> list[str]:
    cells = [marks.get(mark, mark) for mark in seat.island]
    for shape in seat.placed:
        for cell in shape:
            cells[cell] = _COVERED
    for cell in seat.highlight:
        cells[cell] = _HIGHLIGHTED
    rows = [f"{row + 1} " + " ".join(cells[row * SIDE : (row + 1) * SIDE]) for row in range(SIDE)]
    return ["  " + " ".join(name[0] for name in CELL_NAMES[:SIDE]), *rows]


def _goal(goal: Goal, mark: str) -> str:
    name = set_cell_size(_shortened(goal.name, _GOAL_WIDTH), _GOAL_WIDTH)
    return f"{mark} {name}{goal.progress:>2}/{goal.number:<2}{f'{goal.points:+}' if goal.points else '0':>4}".lstrip()


def _card(slot: int, card: Card | None) -> list[str]:
    title = f"{slot or 'drawn'}: {_shortened(card.name, _GOAL_WIDTH) if card else '-'}"
    if card is None or card is FACE_DOWN:
        return [title]
    return [title, *(" ".join(row).replace(".", " ") for row in card.drawing.split("/"))]
