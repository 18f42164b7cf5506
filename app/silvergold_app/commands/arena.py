"""`silvergold arena`."""

import json
import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from silvergold_app.printing import counted, grid, interval, results_console, three_digits
from silvergold_app.progress import progress_of
from silvergold_env.engine.jit.cores import usable_cores

if TYPE_CHECKING:
    from silvergold_agents.arena import Match, Standing


def arena(
    agents: Annotated[
        list[str],
        typer.Argument(metavar="AGENT...", help="Registered names, model files, run folders or module:factory."),
    ],
    games: Annotated[int, typer.Option(help="Games at each table, rounded up to whole deals.")] = 1000,
    players: Annotated[int, typer.Option(help="Seats at a table, 1 to 4. The last agent takes any spare seats.")] = 2,
    rules: Annotated[str, typer.Option(help="A preset's name or a YAML file.")] = "standard",
    seed: Annotated[int, typer.Option(help="Picks the deals, and seeds the agents.")] = 0,
    tuning: Annotated[bool, typer.Option("--tuning", help="Use the deals set aside for tuning.")] = False,
    workers: Annotated[int | None, typer.Option(help="Processes to play on.", show_default="one a core")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask cluster.")] = None,
    replays: Annotated[Path | None, typer.Option(metavar="DIR", help="Save every game in this folder.")] = None,
    anchor: Annotated[
        str | None, typer.Option(metavar="AGENT", help="This agent plays too, and has an Elo of 0.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the results as JSON.")] = False,
) -> None:
    """Rank agents on the same deals with the seats rotated. More agents than seats play a round robin."""
    from silvergold_agents.arena import play_match

    if workers is None:
        workers = usable_cores() if scheduler is None else 1
    with progress_of("games") as progress:
        match = play_match(
            agents,
            games,
            players,
            rules,
            seed,
            purpose="tuning" if tuning else "report",
            workers=workers,
            scheduler=scheduler,
            replays=replays,
            progress=progress,
            anchor=anchor,
        )
    if match.games != games:
        print(f"Played {match.games} games at each table, so that every deal has every rotation.", file=sys.stderr)
    if as_json:
        print(json.dumps(match.to_dict(), indent=1, allow_nan=False))
    else:
        _show(match)


def _mean(value: float, low: float, high: float, style: str) -> str:
    """An interval is lopsided where it was cut to what is possible."""
    is_even = math.isclose(high - value, value - low, abs_tol=1e-9)
    return f"{value:{style}} ±{high - value:.1f}" if is_even else interval(value, low, high, style)


def _share(standing: "Standing") -> str:
    return interval(standing.share, standing.low, standing.high, ".3f")


def _margin(standing: "Standing") -> str:
    return _mean(standing.margin, standing.margin_low, standing.margin_high, "+.1f")


def _show(match: "Match") -> None:
    console = results_console()
    seats = "Solo" if match.players == 1 else f"{match.players} players"
    each = " for each agent" if match.players == 1 else " at each table" if len(match.tables) > 1 else ""
    console.print(
        f"{seats}, {match.rules.preset or 'custom'} rules, seed {match.seed}: {counted(match.games, 'game')}{each}, "
        f"on {counted(match.deals, f'{match.purpose} deal')}.\nIntervals are 95%, over deals. "
        f"An even share is {1 / len(match.tables[0].lineup):.3f}.\n"
    )
    rows = [
        [
            agent.name,
            _share(agent),
            _mean(agent.mean_score, agent.score_low, agent.score_high, ".1f"),
            _margin(agent),
            interval(agent.elo, agent.elo_low, agent.elo_high, "+.0f"),
        ]
        for agent in sorted(match.agents, key=lambda agent: -agent.share)
    ]
    console.print(grid(["agent", "share", "mean score", "margin", "Elo"], rows, names=1))
    if len(match.tables) > 1:
        rows = []
        for table in match.tables:
            best, *others = sorted(table.agents, key=lambda agent: -agent.share)
            rows.append([best.name, ", ".join(other.name for other in others), _share(best), _margin(best)])
        console.print("", grid(["leader", "against", "share", "margin"], rows, names=2))
    paces = ", ".join(f"{timing.name} {three_digits(timing.ms_per_move)}" for timing in match.timings)
    print(f"Took {match.seconds:.1f} s. Milliseconds a move: {paces}.", file=sys.stderr)
