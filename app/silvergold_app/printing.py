"""Tables of results on standard output."""

import sys
from collections.abc import Sequence
from decimal import Decimal

from rich import box
from rich.console import Console
from rich.table import Table

_WIDTH_OF_A_FILE = 10_000


def results_console() -> Console:
    """It takes no name for markup or for an emoji."""
    return Console(width=None if sys.stdout.isatty() else _WIDTH_OF_A_FILE, markup=False, emoji=False, highlight=False)


def interval(value: float, low: float, high: float, style: str) -> str:
    return f"{value:{style}} [{low:{style}}, {high:{style}}]"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def three_digits(value: float) -> str:
    """Rounded to three significant digits, and written with no exponent."""
    return format(Decimal(f"{value:.3g}"), "f")


def grid(headings: Sequence[str], rows: Sequence[Sequence[str]], names: int) -> Table:
    """The first `names` columns hold names, and the others numbers."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, heading in enumerate(headings):
        table.add_column(heading, justify="left" if index < names else "right", overflow="fold", no_wrap=index >= names)
    for row in rows:
        table.add_row(*row)
    return table
