"""A scene in colour, or as plain text where the output is not a terminal that can show it."""

from rich import box
from rich.cells import cell_len
from rich.columns import Columns
from rich.console import Console, Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from silvergold_env.engine.bits import SIDE
from silvergold_env.game.rules import SYMBOLS
from silvergold_env.game.shapes import CELL_NAMES, GOAL_LETTERS, SEA
from silvergold_env.render.scene import FACE_DOWN, Card, Goal, Scene, ShownSeat
from silvergold_env.render.writing import write

_COLOURS = ("#9a6b00", "#1f7a1f", "#1f4fa8", "#c25200", "#00798a", "#44445e", "#c01818", "#7a2ea8")
_SYMBOLS = dict(zip(SYMBOLS, zip("★▲■●◆☾♥♛", _COLOURS, strict=True), strict=True))
_LAND, _SEA, _MARKED = "on #f0deb0", "#bfe3dd on #3f8c90", "bold #ffffff on #a3271a"
_GOLDS = ("#d9a520", "#b07d12", "#c4915a", "#8f6a1c")
_GOAL_WIDTH = 4


def open_console() -> Console:
    """A console that never takes a name for markup."""
    return Console(markup=False, emoji=False, highlight=False)


def show(console: Console, scene: Scene) -> None:
    if not console.is_terminal or console.options.ascii_only:
        console.print("\n" + write(scene), soft_wrap=True)
        return
    console.print(Text.assemble("\n", (scene.status, "bold"), f"  ·  {scene.deck_size} cards left"))
    console.print(Columns([_seat(seat) for seat in scene.seats], padding=0))


def _seat(seat: ShownSeat) -> Panel:
    body = Table.grid(padding=(0, 3))
    width = min(_GOAL_WIDTH, max(cell_len(goal.name) if goal.drawing else 2 for goal in seat.goals))
    goals = (_goal(goal, letter, width) for goal, letter in zip(seat.goals, GOAL_LETTERS, strict=False))
    body.add_row(_island(seat), Group(Text(f"strikes {seat.strikes}", "dim"), *goals))
    cards = Table.grid(padding=(0, 1))
    cards.add_row(*(_card(slot, card) for slot, card in enumerate(seat.slots) if slot or card))
    name = Text(seat.name)
    name.truncate(16, overflow="ellipsis")
    title = Text.assemble(name, f": {seat.score}", f" ({seat.standing})" if seat.standing else "", style="bold")
    moving = seat.standing in ("to move", "winner")
    return Panel(
        Group(body, cards),
        box.HEAVY if moving else box.ROUNDED,
        title=title,
        border_style="yellow" if moving else "none",
        padding=(0, 1),
        expand=False,
    )


def _symbol(goal: Goal, letter: str) -> tuple[str, str]:
    return _SYMBOLS.get(goal.name, (letter.upper(), "#33200f"))


def _shades(seat: ShownSeat) -> dict[int, str]:
    """A colour for each covered cell, unlike that of the shapes beside it where the colours suffice."""
    shades: dict[int, str] = {}
    for shape in seat.placed:
        beside = {shades.get(cell + step) for cell in shape for step in (-SIDE, -1, 1, SIDE)}
        shades |= dict.fromkeys(shape, next((gold for gold in _GOLDS if gold not in beside), _GOLDS[0]))
    return shades


def _island(seat: ShownSeat) -> Text:
    symbols = {letter: _symbol(goal, letter) for letter, goal in zip(GOAL_LETTERS, seat.goals, strict=False)}
    shades = _shades(seat)
    text = Text("  " + " ".join(name[0] for name in CELL_NAMES[:SIDE]), no_wrap=True)
    for cell, mark in enumerate(seat.island):
        if cell % SIDE == 0:
            text.append(f"\n{cell // SIDE + 1} ")
        symbol, colour = symbols.get(mark, ("·", "#a8874f"))
        if cell in seat.highlight:
            text.append("[]", _MARKED)
        elif cell in shades:
            text.append("░░", f"#f7d662 on {shades[cell]}")
        else:
            text.append(*(("~ ", _SEA) if mark == SEA else (f"{symbol} ", f"{colour} {_LAND}")))
    return text


def _goal(goal: Goal, letter: str, width: int) -> Text:
    symbol, colour = _symbol(goal, letter)
    label = Text(goal.name) if goal.drawing else Text.assemble((f"{symbol} ", f"{colour} {_LAND}"))
    label.truncate(width, pad=True)
    style = "green" if goal.points > 0 else "red" if goal.points < 0 else ""
    points = f"{goal.points:+}" if goal.points else "0"
    return Text.assemble(label, f" {goal.progress:>2}/{goal.number:<2} ", (f"{points:>3}", style))


def _card(slot: int, card: Card | None) -> RenderableType:
    title = Text(f"{slot or 'd'}: {card.name if card else '-'}", "bold" if slot == 0 else "", no_wrap=True)
    if card is None or card is FACE_DOWN:
        return title
    return Group(title, Text(card.drawing.replace("#", "██").replace(".", "  ").replace("/", "\n"), _GOLDS[0]))
