"""`silvergold play`."""

from pathlib import Path
from typing import Annotated

import typer

from silvergold_env import Rules
from silvergold_env.engine.state import MAX_PLAYERS
from silvergold_env.game.seeds import read_seed
from silvergold_env.io import extras, fields, files

PERSON = "person"
RUNS = Path("runs")  # where `silvergold train` writes


def play(
    opponent: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AGENT",
            help="easy, medium, hard, master, person, or any agent, such as a run folder. Repeat it for more seats.",
            show_default="medium",
        ),
    ] = None,
    players: Annotated[
        int | None, typer.Option(help="The number of seats, from 1 to 4.", show_default="you and the opponents")
    ] = None,
    rules: Annotated[str, typer.Option(help="A preset or a YAML file.")] = "standard",
    seed: Annotated[str | None, typer.Option(metavar="INTEGER", help="Fixes the first game's deal.")] = None,
    load: Annotated[Path | None, typer.Option(metavar="FILE", help="Go on with a saved game or a position.")] = None,
    terminal: Annotated[bool, typer.Option("--terminal", help="Play here, not in a browser.")] = False,
    port: Annotated[int | None, typer.Option(min=0, max=65535, show_default="8052, or a free one")] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    saves: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where the browser's games are kept.", show_default="your data folder"),
    ] = None,
) -> None:
    """Play against the trained model, or against friends, in the browser or the terminal."""
    if not terminal:
        extras.require("play", "playing in the browser")

    from silvergold_app.roster import Roster, agent_named
    from silvergold_app.seating import Occupant, load_replay, seats_for
    from silvergold_app.session import Session

    others = [
        Occupant() if fields.match(name, [PERSON]) else Occupant(agent_named(name), False) for name in opponent or []
    ]
    if len(others) >= (players or MAX_PLAYERS) > 0:
        raise ValueError(f"too many opponents: {players or MAX_PLAYERS} seat(s) cannot hold you and {len(others)} more")
    chosen_rules, first_seed = Rules.load(rules), None if seed is None else read_seed(seed)
    count = chosen_rules.check_players(max(len(others), 1) + 1 if players is None else players)
    seats = seats_for(count, others)
    agents = [seat.name for seat in others if not seat.person]
    roster = Roster(agents, RUNS)
    loaded = Session.from_replay(roster, load_replay(load, others)) if load else None

    if terminal:
        from silvergold_app.terminal.dialogue import Dialogue

        Dialogue(loaded or Session.deal(roster, seats, chosen_rules, first_seed)).run()
        return

    import platformdirs

    from silvergold_app.web.server import Offer
    from silvergold_app.web.serving import kept_token, serve
    from silvergold_app.web.store import Store

    folder = files.expanded(saves) if saves else platformdirs.user_data_path("silvergold", appauthor=False) / "games"
    token = kept_token(platformdirs.user_state_path("silvergold", appauthor=False))
    serve(Offer(roster, Store(folder, roster), seats, chosen_rules, token, first_seed), port, browser, loaded)
