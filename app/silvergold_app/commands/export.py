"""`silvergold export`."""

from pathlib import Path
from typing import Annotated

import typer

from silvergold_app.printing import counted
from silvergold_env.io import extras, fields, files


def export(
    model: Annotated[str, typer.Argument(help="A run folder, a model file, or planes.")],
    out: Annotated[Path, typer.Argument(metavar="FILE.onnx", help="The file to write.")],
    players: Annotated[
        str | None, typer.Option(metavar="N", help="The size of its games.", show_default="as it was trained")
    ] = None,
) -> None:
    """Write a model as ONNX, with the inputs `observations` and `masks`, and the outputs `logits` and `values`."""
    if out.suffix.lower() != ".onnx":
        raise ValueError(f"the file to write must end in .onnx, and {out} does not")
    extras.require("train", "silvergold export", only="onnxscript")
    extras.require("train", "silvergold export", only="torch")
    from silvergold_agents.island.onnx_export import onnx_bytes
    from silvergold_agents.registry import model_of

    stored = model_of(model)
    trained_players, rules = stored.trained_for[0]
    seats = trained_players if players is None else rules.check_players(fields.whole_number(players, "--players"))
    files.write_atomically(out, onnx_bytes(stored, seats, rules))
    print(f"Wrote {out}, for games of {counted(seats, 'player')}.")
