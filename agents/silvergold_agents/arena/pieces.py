"""A match, cut into fixed and seeded pieces. How it is cut never depends on who plays the pieces."""

import dataclasses
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from silvergold_agents.arena.games import (
    NO_MOVE,
    AgentError,
    Played,
    deal_games,
    play_games,
    rotations,
)
from silvergold_agents.arena.workers import one_torch_thread
from silvergold_agents.interface import Agent
from silvergold_agents.references import describe_exception, users_code
from silvergold_agents.registry import ResolvedAgent
from silvergold_env import Replay, Rules
from silvergold_env.game.seeds import agent_seed, derive_seed

# Agents are seeded anew for each piece, so changing either number changes every published table.
_PIECES_A_TABLE = 64  # enough to spread slow agents over many workers
_MOST_DEALS_A_PIECE = 128  # enough to make batches cheap for fast ones

REPLAY_FILES = "table-*-deal-*-rotation-*.json"


@dataclasses.dataclass(frozen=True)
class Entrant:
    name: str
    factory: Callable[..., Agent]

    @property
    def identity(self) -> dict[str, str | None]:
        """What a name stood for. An object or a factory of the user's has neither."""
        if isinstance(self.factory, ResolvedAgent):
            return {"agent": self.factory.name, "digest": self.factory.digest or None}
        return {"agent": None, "digest": None}

    def build(self, players: int, rules: Rules, seed: int) -> Agent:
        try:
            with users_code():
                agent = self.factory(players=players, rules=rules, seed=seed)
        except Exception as error:
            cause = error if isinstance(error, ValueError) else describe_exception(error)
            raise AgentError(f"agent {self.name!r} cannot be built: {cause}") from error
        if not isinstance(agent, Agent):
            raise AgentError(f"agent {self.name!r} has no act(observations, masks)")
        return agent


@dataclasses.dataclass(frozen=True)
class Piece:
    """Some deals at one table, with all that a worker needs to play them."""

    table: int
    lineup: tuple[int, ...]  # for each place, a key of `entrants`
    entrants: dict[int, Entrant]
    rules: Rules
    deals: range
    seeds: Sequence[int]

    @property
    def places(self) -> np.ndarray:
        return rotations(len(self.lineup), self.deals)

    @property
    def seating(self) -> np.ndarray:
        """(games, seats): each seat's agent, counted in the order of `entrants`."""
        numbers = np.array([list(self.entrants).index(agent) for agent in self.lineup])
        return numbers[self.places].reshape(-1, len(self.lineup))

    @property
    def names(self) -> list[str]:
        return [entrant.name for entrant in self.entrants.values()]

    def play(self) -> Played:
        players = len(self.lineup)
        agents = [
            entrant.build(players, self.rules, agent_seed(derive_seed(self.seeds[0], "agent", number)))
            for number, entrant in enumerate(self.entrants.values(), self.table * players)
        ]
        deals = deal_games(self.seeds, players, self.rules)
        with one_torch_thread():
            return play_games(agents=agents, seating=self.seating, names=self.names, **deals)

    def save_replays(self, played: Played, folder: Path) -> None:
        players = len(self.lineup)
        deals = deal_games(self.seeds, players, self.rules)
        identities = [entrant.identity for entrant in self.entrants.values()]
        for index, (actions, seats) in enumerate(zip(played.actions, self.seating, strict=True)):
            deal, rotation = self.deals[index // players], index % players
            replay = Replay(
                deals["games"][index],
                actions[actions != NO_MOVE].tolist(),
                [self.names[agent] for agent in seats],
                {"seed": str(deals["seeds"][index]), "agents": [identities[agent] for agent in seats]},
            )
            replay.save(folder / f"table-{self.table}-deal-{deal:05}-rotation-{rotation}.json")


def lineups(agents: int, players: int, pairs: Sequence[tuple[int, int]] | None = None) -> list[tuple[int, ...]]:
    """Every choice of agents for a table, or only those pairs. The last agent of a table takes its spare seats."""
    if pairs is not None and players > 1:
        if {agent for pair in pairs for agent in pair} != set(range(agents)):
            raise ValueError(f"pairs must name every agent, by its index from 0 to {agents - 1}")
        linked = {0}
        while more := {agent for pair in pairs if linked.intersection(pair) for agent in pair} - linked:
            linked |= more
        if len(linked) < agents:
            raise ValueError("pairs must link every agent to every other, or their Elo ratings would not compare")
        return [(one, *[other] * (players - 1)) for one, other in pairs]
    if agents < players:
        return [tuple(min(place, agents - 1) for place in range(players))]
    return list(itertools.combinations(range(agents), players))


def cut_into_pieces(
    entrants: Sequence[Entrant], tables: Sequence[tuple[int, ...]], rules: Rules, seeds: Sequence[int]
) -> Iterator[Piece]:
    size = min(math.ceil(len(seeds) / _PIECES_A_TABLE), _MOST_DEALS_A_PIECE)
    # Tables take turns, so that a failing agent shows early and progress is even.
    for first in range(0, len(seeds), size):
        part = seeds[first : first + size]
        for table, lineup in enumerate(tables):
            seated = {agent: entrants[agent] for agent in lineup}
            yield Piece(table, lineup, seated, rules, range(first, first + len(part)), part)
