"""A match between any number of agents."""

import contextlib
import math
import os
import pickle
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from silvergold_agents.arena.games import by_place
from silvergold_agents.arena.pieces import REPLAY_FILES, Entrant, Piece, cut_into_pieces, lineups
from silvergold_agents.arena.results import Match, Table, Timing, standings
from silvergold_agents.arena.workers import read_workers, run_jobs
from silvergold_agents.interface import Agent
from silvergold_agents.registry import ResolvedAgent, from_sb3, is_sb3_model, resolve
from silvergold_env import Rules, evaluation_seeds
from silvergold_env.game.replay import LONGEST_NAME
from silvergold_env.game.rules import RulesLike
from silvergold_env.game.seeds import MOST_DEALS, read_seed
from silvergold_env.io import fields, files
from silvergold_env.io.files import PathLike

AgentLike: TypeAlias = PathLike | Agent | Callable[..., Agent]


def _entrant(agent: AgentLike, label: str | None, local: bool) -> Entrant:
    factory: Callable[..., Agent]
    if isinstance(agent, str | os.PathLike):
        name, factory = os.fspath(agent), resolve(agent)
    elif isinstance(agent, ResolvedAgent):
        name, factory = agent.name, agent
    elif is_sb3_model(agent) and not isinstance(agent, Agent):
        if not local:
            raise ValueError("a Stable-Baselines3 model plays with one worker. For more, save it and name it sb3:PATH")
        return _entrant(from_sb3(agent), type(agent).__name__ if label is None else label, local)
    elif isinstance(agent, Agent) and not isinstance(agent, type):
        name, factory = type(agent).__name__, lambda **_: agent
        if not local:
            raise ValueError(
                f"the {name} object cannot be seeded anew in each worker: give its name or a factory, or use one worker"
            )
    elif callable(agent):
        name, factory = getattr(agent, "__name__", type(agent).__name__), agent
    else:
        raise ValueError(f"an agent must be a name, a factory or an object with act(), not {fields.quote(agent)}")
    return Entrant(fields.label(name if label is None else label, "an agent's name", LONGEST_NAME), factory)


def _read_entrants(agents: Any, local: bool) -> list[Entrant]:
    if isinstance(agents, Mapping):
        entrants = [_entrant(agent, label, local) for label, agent in agents.items()]
    else:
        entrants = [_entrant(agent, None, local) for agent in fields.sequence(agents, "agents")]
    if not entrants:
        raise ValueError("a match needs at least one agent")
    return entrants


def _place_of_anchor(anchor: str, entrants: list[Entrant]) -> int:
    """Among the entrants, which it joins unless one has its name, or another name of the same agent."""
    names = [entrant.name for entrant in entrants]
    if anchor in names:
        return names.index(anchor)
    full_names = [getattr(entrant.factory, "name", None) for entrant in entrants]
    if (name := resolve(anchor).name) in full_names:
        return full_names.index(name)
    entrants.append(_entrant(anchor, None, local=False))
    return len(entrants) - 1


def _check_portable(entrant: Entrant) -> None:
    try:
        pickle.dumps(entrant.factory)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise ValueError(
            f"agent {entrant.name!r} cannot be sent to workers ({error}): define its factory at the top of a module"
        ) from None


def _replay_folder(path: PathLike) -> Path:
    folder = files.expanded(path)
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file, and replays need a folder")
    if any(folder.glob(REPLAY_FILES)):
        raise ValueError(f"{folder} already holds the replays of a match: choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def play_match(
    agents: Sequence[AgentLike] | Mapping[str, AgentLike],
    games: int = 1000,
    players: int = 2,
    rules: RulesLike = "standard",
    seed: int = 0,
    *,
    purpose: str = "report",
    workers: int = 1,
    scheduler: str | None = None,
    replays: PathLike | None = None,
    progress: Callable[[int, int], None] | None = None,
    anchor: str | None = None,
    pairs: Sequence[tuple[int, int]] | None = None,
) -> Match:
    """Play `games` at every table, rounded up to whole deals, and rank the agents.

    Args:
        agents: Names, factories `(players=, rules=, seed=) -> agent` or, with one worker, objects with `act` and
            Stable-Baselines3 models. A mapping gives them names of your own.
        games: The games at each table.
        players: The seats at a table, 1 to 4. The last agent takes any spare seats.
        rules: A preset's name, a YAML file, a mapping or a `Rules`.
        seed: Picks the deals, and seeds the agents.
        purpose: `report`, or `tuning` for the other half of the evaluation deals.
        workers: The processes to play on. One worker is this process.
        scheduler: The address of a Dask cluster to play on instead.
        replays: A folder to save every game in.
        progress: Is called with the games played and their total.
        anchor: The name of the agent whose Elo is 0, so that matches compare. If it is none of `agents`, it joins them.
        pairs: In place of a round robin, the indices of the agents that meet: the first against copies of the second.
    """
    started = time.perf_counter()
    rules, seed = Rules.load(rules), read_seed(seed)
    players = rules.check_players(players)
    deals = math.ceil(fields.whole_number(games, "games", 1, MOST_DEALS) / players)
    workers = read_workers(workers, scheduler)
    entrants = _read_entrants(agents, local=workers == 1 and scheduler is None)
    zero = None if anchor is None else _place_of_anchor(anchor, entrants)
    for entrant in entrants:
        if workers > 1:
            _check_portable(entrant)
        entrant.build(players, rules, 0)  # an agent that does not fit the game is refused before any is played
    identities = tuple(entrant.identity for entrant in entrants)
    tables = lineups(len(entrants), players, pairs)
    pieces = list(cut_into_pieces(entrants, tables, rules, evaluation_seeds(deals, seed, purpose)))
    folder = None if replays is None else _replay_folder(replays)

    scores = np.zeros((len(tables), deals, players, players), np.int32)
    moves = [0] * len(entrants)
    paces: list[list[float]] = [[] for _ in entrants]
    finished, total = 0, len(tables) * deals * players
    if progress is not None:
        progress(finished, total)
    with contextlib.closing(run_jobs(Piece.play, pieces, workers, scheduler)) as results:
        for index, played in results:
            piece = pieces[index]
            scores[piece.table, piece.deals] = by_place(played.scores, piece.places)
            for agent, count, seconds in zip(piece.entrants, played.moves, played.seconds, strict=True):
                moves[agent] += int(count)
                paces[agent].append(float(1000 * seconds / count))
            if folder is not None:
                piece.save_replays(played, folder)
            finished += len(played.scores)
            if progress is not None:
                progress(finished, total)

    if players == 1:  # nobody meets, so the agents' games of the same deal are compared as if at one table
        tables, scores = [tuple(range(len(entrants)))], scores.swapaxes(0, 3)
    names = [entrant.name for entrant in entrants]
    return Match(
        agents=standings(names, tables, list(scores), rules, zero),
        tables=tuple(
            Table(lineup, table, standings(names, [lineup], [table], rules, zero))
            for lineup, table in zip(tables, scores, strict=True)
        ),
        players=players,
        rules=rules,
        seed=seed,
        purpose=purpose.strip().lower(),
        deals=deals,
        timings=tuple(map(Timing, names, moves, map(statistics.median, paces))),
        seconds=time.perf_counter() - started,
        identities=identities,
        anchor=None if zero is None else names[zero],
    )
