"""`silvergold elo`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from silvergold_app.printing import grid, interval, results_console
from silvergold_app.progress import progress_of
from silvergold_env.engine.jit.cores import usable_cores
from silvergold_env.io import extras


def elo(
    run: Annotated[Path, typer.Argument(help="A run's folder.")],
    anchor: Annotated[str, typer.Option(metavar="AGENT", help="The agent that has an Elo of 0.")] = "heuristic",
    games: Annotated[int, typer.Option(help="Of each snapshot, against the anchor and against the one before.")] = 1000,
    workers: Annotated[int | None, typer.Option(help="Processes to play on.", show_default="one a core")] = None,
) -> None:
    """Rate a run's snapshots on tuning deals, and draw their Elo over the steps."""
    extras.require("train", "silvergold elo")
    from silvergold_training.run.folder import RunFolder
    from silvergold_training.study.ratings import rate_snapshots

    folder = RunFolder(run)
    if folder.config.is_file() and (network := folder.read_config().network.reference):
        print(f"The config of {folder.path} imports {network}.", file=sys.stderr)
    with progress_of("games") as progress:
        ratings = rate_snapshots(folder, anchor, games, usable_cores() if workers is None else workers, progress)
    rows = [[f"{steps:,}", interval(each.elo, each.elo_low, each.elo_high, "+.0f")] for steps, each in ratings.items()]
    results_console().print(grid(["steps", "Elo"], rows, names=0))
    print(f"\n{anchor} has 0, and intervals are 95%.\nTable: {folder.ratings}\nPicture: {folder.ratings_curve}")
