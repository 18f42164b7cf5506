"""`silvergold replay`."""

from pathlib import Path
from typing import Annotated

import typer

from silvergold_env.io import fields


def replay(
    file: Annotated[Path, typer.Argument(help="A saved game, a replay from the arena, or a position.")],
    gif: Annotated[Path | None, typer.Option(metavar="OUT.gif", help="Write an animation instead.")] = None,
    seat: Annotated[int | None, typer.Option(help="Show only this seat's hand. The first seat is 0.")] = None,
) -> None:
    """Step through a saved game, or make a GIF of it."""
    from silvergold_app.animation import write_gif
    from silvergold_app.seating import load_replay
    from silvergold_app.terminal.stepper import step_through

    game = load_replay(file)
    if seat is not None:
        fields.whole_number(seat, "--seat", 0, len(game.players) - 1)
    if gif is None:
        step_through(game, seat)
    elif gif.suffix.lower() != ".gif":  # so that a slip cannot overwrite the saved game
        raise ValueError(f"--gif takes a file name that ends in .gif, not {fields.quote(str(gif))}")
    else:
        write_gif(game, gif, seat)
        print(f"Wrote {gif}")
