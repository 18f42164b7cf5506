"""`silvergold dataset`."""

import contextlib
import sys
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from silvergold_env import Rules
from silvergold_env.game.seeds import read_seed
from silvergold_env.io import extras, fields


def dataset(
    agent: Annotated[str, typer.Argument(help="A registered name, a model file, a run folder or module:factory.")],
    games: Annotated[str, typer.Option(metavar="N", help="Each is one episode, from the agent's seat.")] = "1000",
    opponent: Annotated[str, typer.Option(metavar="AGENT", help="In every other seat.")] = "heuristic",
    players: Annotated[int, typer.Option(help="Seats at the table, 1 to 4.")] = 2,
    rules: Annotated[str, typer.Option(help="A preset's name or a YAML file.")] = "standard",
    reward: Annotated[str, typer.Option(help="outcome or score.")] = "outcome",
    seed: Annotated[int, typer.Option(help="Picks the deals, and seeds the agents.")] = 0,
    name: Annotated[
        str | None, typer.Option(help="The dataset's id in Minari.", show_default="silvergold/AGENT-vN")
    ] = None,
) -> None:
    """Record an agent's games as a Minari dataset, with the masks, for offline learning."""
    count, options = (
        fields.whole_number(games, "--games", 1),
        {"players": players, "opponent": opponent, "reward": reward},
    )
    extras.require("data", "silvergold dataset")
    from silvergold_training.dataset import record_dataset, unused_name

    name, console = name or unused_name(agent), Console(stderr=True)
    with (
        contextlib.redirect_stdout(sys.stderr),
        Progress(console=console, transient=True, disable=not console.is_terminal) as bar,
    ):
        task = bar.add_task("Games", total=count)
        made = record_dataset(
            name, agent, count, read_seed(seed), Rules.load(rules), options, lambda n: bar.advance(task, n)
        )
    print(f"Wrote {made.total_episodes:,} games with {made.total_steps:,} moves to {made.storage.data_path.parent}.")
    print(f'Open them with minari.load_dataset("{name}").')
