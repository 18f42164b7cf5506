"""What a match found, and how it follows from the scores."""

import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from silvergold_agents.arena.elo import elo_ratings
from silvergold_agents.arena.intervals import Limits, mean_interval, share_interval
from silvergold_env import Rules
from silvergold_env.game.shares import shares

FORMAT = 1


@dataclasses.dataclass(frozen=True)
class Standing:
    """One agent's results, for each seat that it held. Every low and high is a 95% interval over deals."""

    name: str
    games: int
    share: float  # a win counts 1, and a k-way tie 1/k
    low: float
    high: float
    mean_score: float
    score_low: float
    score_high: float
    margin: float  # its score minus the best of the others'
    margin_low: float
    margin_high: float
    elo: float
    elo_low: float
    elo_high: float


@dataclasses.dataclass(frozen=True, eq=False)
class Table:
    """The games of one line-up."""

    lineup: tuple[int, ...]  # for each place, an index into `Match.agents`
    scores: np.ndarray  # (deals, rotations, places)
    agents: tuple[Standing, ...]  # from this table's games alone


@dataclasses.dataclass(frozen=True)
class Timing:
    name: str
    moves: int
    ms_per_move: float  # the median over the match's pieces, so that loading and compiling do not count


@dataclasses.dataclass(frozen=True, eq=False)
class Match:
    """The results of `play_match`. All but `timings` and `seconds` repeat exactly."""

    agents: tuple[Standing, ...]  # in the order given
    tables: tuple[Table, ...]
    players: int
    rules: Rules
    seed: int
    purpose: str
    deals: int
    timings: tuple[Timing, ...]
    seconds: float
    identities: tuple[Mapping[str, str | None], ...]  # for each name, the `agent` that it stood for and its `digest`
    anchor: str | None = None  # the agent whose Elo is 0; without one, their mean is

    @property
    def games(self) -> int:
        """The games at each table."""
        return self.deals * self.players

    def to_dict(self) -> dict[str, Any]:
        """What `silvergold arena --json` prints."""
        return {
            "format": FORMAT,
            "agents": [
                {**dataclasses.asdict(standing), **identity}
                for standing, identity in zip(self.agents, self.identities, strict=True)
            ],
            "tables": [
                {"lineup": list(table.lineup), "agents": [dataclasses.asdict(standing) for standing in table.agents]}
                for table in self.tables
            ],
            "players": self.players,
            "rules": self.rules.to_dict(),
            "seed": str(self.seed),
            "purpose": self.purpose,
            "deals": self.deals,
            "games": self.games,
            **({} if self.anchor is None else {"anchor": self.anchor}),
            "timings": {"seconds": self.seconds, "agents": [dataclasses.asdict(timing) for timing in self.timings]},
        }


def score_limits(rules: Rules) -> Limits:
    """With every goal untouched, and with every goal complete."""
    most = sum(rules.goals.values() if isinstance(rules.goals, Mapping) else rules.goals)
    return -most, most


def margin_limits(rules: Rules, players: int) -> Limits:
    least, most = score_limits(rules)
    return (0, 0) if players == 1 else (least - most, most - least)


def margins(scores: np.ndarray) -> np.ndarray:
    """Each score minus the best of the others on the last axis."""
    if scores.shape[-1] == 1:
        return np.zeros_like(scores)
    ranked = np.sort(scores, axis=-1)
    best, second = ranked[..., -1:], ranked[..., -2:-1]
    return scores - np.where(scores == best, second, best)


def _beats(lineups: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """(deals, agents, agents): how often one outscored the other at the same table, a tie counting half."""
    agents = lineups.max() + 1
    won, met = np.zeros((scores.shape[1], agents, agents)), np.zeros((agents, agents))
    for lineup, table in zip(lineups, scores, strict=True):
        for one, other in itertools.permutations(range(len(lineup)), 2):
            won[:, lineup[one], lineup[other]] += (np.sign(table[..., one] - table[..., other]).mean(axis=1) + 1) / 2
            met[lineup[one], lineup[other]] += 1
    return won / np.maximum(met, 1)


def standings(
    names: Sequence[str],
    lineups: Sequence[Sequence[int]],
    scores: Sequence[np.ndarray],
    rules: Rules,
    anchor: int | None = None,
) -> tuple[Standing, ...]:
    """A standing for each agent in the line-ups, from each table's scores (deals, rotations, places).

    Every table plays the same deals, so a deal is one observation however many tables an agent sat at.
    """
    present, places = np.unique(lineups, return_inverse=True)
    places, tables = places.reshape(np.shape(lineups)), np.stack(scores)
    ratings = elo_ratings(_beats(places, tables), list(present).index(anchor) if anchor in present.tolist() else None)
    # Each as (deals, rotations, tables, places), to be picked from by a (tables, places) mask.
    share, score, margin = (np.moveaxis(values, 0, 2) for values in (shares(tables), tables, margins(tables)))
    rows = []
    for number, agent in enumerate(present):
        held = places == number
        games = tables[0, :, :, 0].size * int(held.any(axis=1).sum())
        estimates = (
            share_interval(share[:, :, held]),
            mean_interval(score[:, :, held], score_limits(rules)),
            mean_interval(margin[:, :, held], margin_limits(rules, len(lineups[0]))),
            ratings[number],
        )
        rows.append(Standing(names[agent], games, *itertools.chain(*estimates)))
    return tuple(rows)
