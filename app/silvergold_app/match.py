"""A game at a table: who sits where, and the moves so far. The browser and the terminal both play through it."""

import copy
import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from silvergold_agents.interface import Agent
from silvergold_app.moves import Move, must_strike, try_move
from silvergold_app.roster import FIRST_OPPONENT, Roster, level_of
from silvergold_env import Game, Replay, Rules
from silvergold_env.game.seeds import agent_seed, derive_seed, read_seed
from silvergold_env.io import fields, files

_HIGHEST_COUNT = 2**32  # well short of where a browser begins to round


class Seat(NamedTuple):
    """A person, whose name may be empty, or an agent."""

    name: str = ""
    person: bool = True

    def title(self, number: int) -> str:
        """What a file or a terminal calls the seat."""
        return self.name or f"Player {number + 1}"


def seats_for(players: int, others: Sequence[Seat]) -> list[Seat]:
    """A person, and then `others` over and over, or the first opponent if there are none."""
    following = itertools.cycle(others or [Seat(FIRST_OPPONENT, person=False)])
    return [Seat(), *itertools.islice(following, players - 1)]


def read_replay(data: Any, others: Sequence[Seat] = ()) -> Replay:
    """A replay as it is, or a typed position as a game in which a person is to move and `others` follow in turn."""
    if {"start", "actions"} & set(fields.mapping(data, "a saved game")):
        return Replay.from_dict(data)
    game = Game.from_dict(data)
    in_turn = seats_for(game.players, others)
    seats = [in_turn[(number - game.to_move) % game.players] for number in range(game.players)]
    names = [seat.title(number) for number, seat in enumerate(seats)]
    return Replay(game, [], names, {"people": [number for number, seat in enumerate(seats) if seat.person]})


def load_replay(path: files.PathLike, others: Sequence[Seat] = ()) -> Replay:
    data = files.read_json(path)
    with fields.within(path):
        return read_replay(data, others)


def seats_of(replay: Replay) -> list[Seat]:
    """Who played. A replay that lists no people, such as the arena's, was played by agents."""
    listed = fields.sequence(replay.details.get("people", []), "details: people")
    people = {fields.whole_number(seat, "details: a person's seat", 0, len(replay.players) - 1) for seat in listed}
    return [
        Seat("" if seat in people and name == Seat().title(seat) else name, seat in people)
        for seat, name in enumerate(replay.players)
    ]


def display_names(seats: Sequence[Seat]) -> list[str]:
    """A different name in English for each seat, with levels in place of their agents."""
    names = [
        level.title() if not seat.person and (level := level_of(seat.name)) else seat.title(number)
        for number, seat in enumerate(seats)
    ]
    return [f"{name} {number + 1}" if names.count(name) > 1 else name for number, name in enumerate(names)]


class Match:
    def __init__(self, roster: Roster, start: Game, seats: Sequence[Seat], seed: int | None) -> None:
        self.roster, self.seats, self.seed = roster, list(seats), seed
        self.positions = [start]
        self.actions: list[int] = []
        self.assisted = False
        self.hints = 0
        self.revision = 0  # grows with every move and undo, so that an out-of-date request can be told
        self._agents: dict[int, Agent] = {}

    @classmethod
    def deal(
        cls, roster: Roster, seats: Sequence[Seat], rules: Rules, seed: int | None, first: int | str | None = None
    ) -> Self:
        """A new game. `first` is a seat, "random", or None to leave it to the rules."""
        seed = read_seed(seed)
        game = Game(len(seats), rules, seed)
        if first is not None:
            seat = derive_seed(seed, "first") % len(seats) if first == "random" else first
            seat = fields.whole_number(seat, "the seat that begins", 0, len(seats) - 1)
            game = Game.from_dict(game.to_dict() | {"to_move": seat})
        match = cls(roster, game, seats, seed)
        # An agent that is not on offer, or cannot play this game, is refused now and not at its first move.
        match._agents = {
            number: match._build(seat.name, number) for number, seat in enumerate(seats) if not seat.person
        }
        return match

    @classmethod
    def from_replay(cls, roster: Roster, replay: Replay) -> Self:
        details: Mapping[str, Any] = replay.details
        with fields.within("details"):
            seed = None if details.get("seed") is None else read_seed(details["seed"])
            hints, revision = (
                fields.whole_number(details.get(key, 0), key, 0, _HIGHEST_COUNT) for key in ("hints", "revision")
            )
        match = cls(roster, replay.start, seats_of(replay), seed)
        match.positions, match.actions = list(replay.positions()), list(replay.actions)
        match.assisted, match.hints, match.revision = bool(details.get("assisted")), hints, revision
        return match

    def to_replay(self) -> Replay:
        details = {
            "people": self.people,
            "seed": None if self.seed is None else str(self.seed),
            "assisted": self.assisted,
            "hints": self.hints,
            "revision": self.revision,
        }
        names = [seat.title(number) for number, seat in enumerate(self.seats)]
        return Replay(self.positions[0], self.actions, names, details)

    def copy(self) -> Self:
        """A match whose moves leave this one as it is. The two share their agents."""
        other = copy.copy(self)
        other.positions, other.actions = list(self.positions), list(self.actions)
        return other

    @property
    def game(self) -> Game:
        return self.positions[-1]

    @property
    def people(self) -> list[int]:
        return [number for number, seat in enumerate(self.seats) if seat.person]

    @property
    def awaits_person(self) -> bool:
        return not self.game.is_over and self.seats[self.game.to_move].person

    def needs_stand_in(self, seat: int) -> bool:
        """Whether a saved game's agent is not on offer here, so that Medium plays for it."""
        return not self.seats[seat].person and self.seats[seat].name not in self.roster.names

    def check_persons_turn(self) -> None:
        if not self.awaits_person:
            raise ValueError("the game is over" if self.game.is_over else "it is an agent's turn")

    def play(self, action: int) -> None:
        """Make a person's move."""
        self.check_persons_turn()
        self._make(action)

    def advance(self) -> None:
        """Let the agent whose turn it is make its move."""
        game, seat = self.game, self.game.to_move
        if game.is_over or self.awaits_person:
            raise ValueError("it is no agent's turn")
        if seat not in self._agents:
            self._agents[seat] = self._build(self._agent_in(seat), seat)
        try:
            self._make(self._agents[seat].act(game.observe(seat)[None], game.action_mask()[None])[0])
        except Exception as error:  # it may be the user's own code, and its fault must not cost the game
            raise ValueError(f"agent {self._agent_in(seat)} failed: {type(error).__name__}: {error}") from error

    def _agent_in(self, seat: int) -> str:
        return FIRST_OPPONENT if self.needs_stand_in(seat) else self.seats[seat].name

    def _build(self, name: str, seat: int) -> Agent:
        return self.roster.build(name, self.game, agent_seed(derive_seed(self.seed or 0, "seat", seat)))

    def _make(self, action: int) -> None:
        after = self.game.clone()
        after.play(action)
        self.positions.append(after)
        self.actions.append(int(action))
        self.revision += 1

    def turns_of(self, seat: int) -> list[int]:
        """The indexes of the moves that a seat has made."""
        return [index for index, position in enumerate(self.positions[:-1]) if position.to_move == seat]

    def move(self, index: int) -> Move:
        return try_move(self.positions[index], self.actions[index])

    def last_choice(self) -> int | None:
        """The index of the latest move in which a person had a say, which a forced strike is not."""
        for index in reversed(range(len(self.actions))):
            position = self.positions[index]
            if self.seats[position.to_move].person and not must_strike(position):
                return index
        return None

    def undo(self) -> None:
        index = self.last_choice()
        if index is None:
            raise ValueError("there is no move to take back")
        del self.actions[index:], self.positions[index + 1 :]
        self.assisted = True
        self.revision += 1

    def rematch(self, agent: str | None = None) -> "Match":
        """A new deal at the same table, which the next seat begins. `agent` takes the place of every agent."""
        seats = [
            seat if seat.person else Seat(agent or self._agent_in(number), person=False)
            for number, seat in enumerate(self.seats)
        ]
        return Match.deal(self.roster, seats, self.game.rules, None, (self.positions[0].to_move + 1) % len(seats))

    def try_again(self, index: int) -> "Match":
        """A second game that goes on from just before a move, with a person in the mover's seat."""
        seats, mover = list(self.seats), self.positions[index].to_move
        if not seats[mover].person:
            seats[mover] = Seat()
        other = Match(self.roster, self.positions[0], seats, self.seed)
        other.positions, other.actions, other.assisted = self.positions[: index + 1], self.actions[:index], True
        return other

    def played_by(self, agent: str, seat: int) -> "Match":
        """The same deal played to its end, with an agent in one seat and in the place of every person."""
        other = Match(self.roster, self.positions[0], self.seats, self.seed)
        for number in {seat, *self.people}:
            other.seats[number], other._agents[number] = Seat(agent, person=False), other._build(agent, number)
        while not other.game.is_over:
            other.advance()
        return other
