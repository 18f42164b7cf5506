"""`silvergold dataset`."""

import contextlib
import signal
import sys
from typing import Annotated

import typer

from silvergold_app.progress import progress_of
from silvergold_env import Rules
from silvergold_env.game.seeds import read_seed
from silvergold_env.io import extras, fields


def dataset(
    agent: Annotated[str, typer.Argument(help="A registered name, a model file, a run folder or module:factory.")],
    games: Annotated[str, typer.Option(metavar="N", help="Each is from the agent's seat.")] = "1000",
    opponent: Annotated[str, typer.Option(metavar="AGENT", help="In every other seat.")] = "heuristic",
    players: Annotated[int, typer.Option(help="Seats at the table, 1 to 4.")] = 2,
    rules: Annotated[str, typer.Option(help="A preset's name or a YAML file.")] = "standard",
    reward: Annotated[str, typer.Option(help="outcome or score.")] = "outcome",
    seed: Annotated[int, typer.Option(help="Picks the deals, and seeds the agents.")] = 0,
    name: Annotated[
        str | None, typer.Option(help="The dataset's id in Minari.", show_default="silvergold/AGENT-vN")
    ] = None,
    flat: Annotated[
        bool, typer.Option("--flat", help="For d3rlpy and TorchRL: the games end to end, with the masks in the infos.")
    ] = False,
) -> None:
    """Record an agent's games as a Minari dataset, with the masks, for offline learning."""
    count = fields.whole_number(games, "--games", 1)
    options = {"players": players, "opponent": opponent, "reward": reward}
    extras.require("data", "silvergold dataset")
    from silvergold_training.dataset.recording import record_dataset
    from silvergold_training.dataset.store import check_unused, default_name

    if name is not None:
        check_unused(name)
    with contextlib.ExitStack() as stack:
        # As an exception, it lets the unfinished files be removed.
        stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, lambda n, _: sys.exit(128 + n)))
        progress = stack.enter_context(progress_of("games"))
        wanted = name or default_name(agent)
        made = record_dataset(wanted, agent, count, read_seed(seed), Rules.load(rules), options, flat, progress)
    if name not in (None, made.id):
        raise ValueError(f"another dataset took the name {name} meanwhile, so these games are in {made.id}")
    print(f"Wrote {count:,} games with {made.total_steps:,} moves to {made.storage.data_path.parent}.")
    print(f'Open them with minari.load_dataset("{made.id}").')
