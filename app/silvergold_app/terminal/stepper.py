"""A saved game, move by move."""

import contextlib
import sys

from silvergold_app.seating import display_names, seats_of
from silvergold_app.terminal.narration import move_in_words
from silvergold_app.terminal.screen import open_console, show
from silvergold_env import Replay
from silvergold_env.io import fields
from silvergold_env.render.scene import read_scene

_PROMPT = "Enter: next   b: back   a number: that move   e: end   q: quit > "


def step_through(replay: Replay, seat: int | None) -> None:
    """Show a move at each press of Enter, or all of them at once where nobody is there to press it."""
    console, names, positions = open_console(), display_names(seats_of(replay)), list(replay.positions())
    last = len(replay.actions)

    def show_move(number: int) -> None:
        before, action = positions[number - 1], replay.actions[number - 1] if number else None
        show(console, read_scene(positions[number], names, seat, [] if action is None else before.cells(action)))
        move = "the deal" if action is None else move_in_words(before, action, names)
        console.print(f"Move {number} of {last}, {move}", soft_wrap=True)

    if not (sys.stdin.isatty() and console.is_terminal):
        for number in range(last + 1):
            show_move(number)
        return
    number = 0
    show_move(number)
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        while (word := input(_PROMPT).strip().casefold()) not in ("q", "quit") and (word or number < last):
            steps = {"": number + 1, "b": max(number - 1, 0), "e": last}
            try:
                number = steps[word] if word in steps else fields.whole_number(word, "a move", 0, last)
                show_move(number)
            except ValueError as error:
                console.print(f"Sorry: {error}.", style="red")
