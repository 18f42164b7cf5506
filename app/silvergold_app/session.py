"""A game at a table: its players, and the moves so far. The browser and the terminal both play through it."""

import copy
import dataclasses
import hashlib
import json
import secrets
from collections.abc import Mapping, Sequence
from typing import Any, Self

from silvergold_agents.interface import Agent, Analyst
from silvergold_app.move_report import MoveReport, must_strike, report_move
from silvergold_app.refusal import refused_as
from silvergold_app.roster import FIRST_OPPONENT, Roster, ask, blaming, stored_agent
from silvergold_app.seating import Occupant, listed_seats, seats_of
from silvergold_env import STRIKE, Game, Replay, Rules
from silvergold_env.game.seeds import agent_seed, derive_seed, read_seed
from silvergold_env.io import fields

_HIGHEST_COUNT = 2**32  # well short of where a browser begins to round


def _fingerprint(replay: Replay) -> str:
    """An identity for a game whose file gives none."""
    content = json.dumps([replay.start.to_dict(), replay.actions, replay.players], sort_keys=True)
    return hashlib.blake2b(content.encode(), digest_size=8).hexdigest()


class Session:
    def __init__(self, roster: Roster, start: Game, seats: Sequence[Occupant], seed: int | None) -> None:
        self.roster, self.seats, self.seed = roster, list(seats), seed
        self.positions = [start]
        self.actions: list[int] = []
        self.undone: tuple[int, ...] = ()  # the moves that followed this position before they were taken back
        self.assisted = False
        self.hints = 0
        self.revision = 0  # grows with every move and undo, so that an out-of-date request can be told
        self.identity = secrets.token_hex(8)  # shared by every copy of the game, so that it is counted once
        self.stood_in: frozenset[int] = frozenset()  # the seats in which Medium has moved for a missing agent
        # By seat and name, each with the number of turns that it has been asked about.
        self._agents: dict[tuple[int, str], tuple[Agent, int]] = {}
        self._reports: tuple[MoveReport, ...] = ()

    @classmethod
    def deal(
        cls, roster: Roster, seats: Sequence[Occupant], rules: Rules, seed: int | None, first: int | str | None = None
    ) -> Self:
        """A new game. `first` is a seat, "random", or None to leave it to the rules."""
        seed = read_seed(seed)
        if first is not None and isinstance(rules.first_player, int) and rules.first_player >= len(seats):
            rules = Rules.from_dict(rules.to_dict() | {"first_player": 0})
        with refused_as("unplayable"):
            game = Game(len(seats), rules, seed)
        if first is not None:
            seat = derive_seed(seed, "first") % len(seats) if first == "random" else first
            seat = fields.whole_number(seat, "the seat that begins", 0, len(seats) - 1)
            game = Game.from_dict(game.to_dict() | {"to_move": seat})
        session = cls(roster, game, seats, seed)
        # An agent that is not on offer, or cannot play this game, is refused now and not at its first move.
        session._agents = {
            (number, seat.name): (session._build(seat.name, number), 0)
            for number, seat in enumerate(seats)
            if not seat.person
        }
        return session

    @classmethod
    def from_replay(cls, roster: Roster, replay: Replay) -> Self:
        details: Mapping[str, Any] = replay.details
        with fields.within("details"):
            seed = None if details.get("seed") is None else read_seed(details["seed"])
            hints, revision = (
                fields.whole_number(details.get(key, 0), key, 0, _HIGHEST_COUNT) for key in ("hints", "revision")
            )
            assisted = fields.truth(details.get("assisted") or False, "assisted")
            identity = fields.label(details.get("identity") or _fingerprint(replay), "identity")
            if undone := tuple(fields.sequence(details.get("undone", []), "undone")):
                with fields.within("undone"):
                    undone = tuple(dataclasses.replace(replay, actions=[*replay.actions, *undone]).actions)
        before_v1 = "revision" in details and "identity" not in details  # as the first page wrote its games
        seats = [
            seat if seat.person else Occupant(stored_agent(seat.name, before_v1), False) for seat in seats_of(replay)
        ]
        session = cls(roster, replay.start, seats, seed)
        session.positions, session.actions = list(replay.positions()), list(replay.actions)
        session.undone = undone[len(replay.actions) :]
        session.assisted, session.hints, session.revision = assisted, hints, revision
        session.identity, session.stood_in = identity, listed_seats(replay, "stood_in", "a stand-in's seat")
        return session

    def to_replay(self) -> Replay:
        details = {
            "people": self.people,
            "seed": None if self.seed is None else str(self.seed),
            "assisted": self.assisted,
            "hints": self.hints,
            "revision": self.revision,
            "identity": self.identity,
            "stood_in": sorted(self.stood_in),
            "undone": list(self.undone),
        }
        names = [seat.title(number) for number, seat in enumerate(self.seats)]
        return Replay(self.positions[0], self.actions, names, details)

    def copy(self) -> Self:
        """A session whose moves leave this one as it is. The two share their agents."""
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
        """Whether Medium plays for an agent that is not on offer here, or no longer. In a finished game: played."""
        if self.game.is_over:
            return seat in self.stood_in
        return not self.seats[seat].person and not self.roster.offers(self.seats[seat].name)

    def check_persons_turn(self) -> None:
        if not self.awaits_person:
            raise ValueError("the game is over" if self.game.is_over else "it is an agent's turn")

    def play(self, action: int) -> None:
        """Make a person's move."""
        self.check_persons_turn()
        self._make(action)

    def forced_strikes(self) -> list[int]:
        """The seat of each strike that must now follow, until someone has a choice again."""
        game, seats = self.game.clone(), []
        while not game.is_over and must_strike(game):
            seats.append(game.to_move)
            game.play(STRIKE)
        return seats

    def take_forced_strikes(self) -> None:
        for _ in self.forced_strikes():
            self._make(STRIKE)

    def advance(self) -> None:
        """Let the agent whose turn it is make its move."""
        game, seat = self.game, self.game.to_move
        if game.is_over or self.awaits_person:
            raise ValueError("it is no agent's turn")
        name, earlier = self.agent_in(seat), [self.positions[index] for index in self.turns_of(seat)]
        agent, asked = self._agents.pop((seat, name), (None, 0))
        if agent is None or asked != len(earlier):
            agent, asked = self._build(name, seat), 0
        with blaming(name):
            # After a load or an undo, a new agent goes through its earlier turns, so that its random numbers
            # are where they were. An analyst's depend on the position alone.
            for position in [] if isinstance(agent, Analyst) else earlier[asked:]:
                ask(agent, position)
            self._make(ask(agent, game)[0])
        self._agents[seat, name] = agent, len(earlier) + 1
        if name != self.seats[seat].name:
            self.stood_in |= {seat}

    def agent_in(self, seat: int) -> str:
        name = self.seats[seat].name
        return name if self.roster.offers(name) else FIRST_OPPONENT

    def seed_of(self, seat: int) -> int:
        return agent_seed(derive_seed(self.seed or 0, "seat", seat))

    def _build(self, name: str, seat: int) -> Agent:
        return self.roster.build(name, self.game, self.seed_of(seat))

    def _make(self, action: int) -> None:
        after = self.game.clone()
        after.play(action)
        self.positions.append(after)
        self.actions.append(int(action))
        self.undone = self.undone[1:] if self.undone[:1] == (action,) else ()
        self.revision += 1

    def turns_of(self, seat: int) -> list[int]:
        """The indexes of the moves that a seat has made."""
        return [index for index, position in enumerate(self.positions[:-1]) if position.to_move == seat]

    def turn_number(self, index: int) -> int:
        """Which of its mover's turns a move was, counting from 1."""
        return self.turns_of(self.positions[index].to_move).index(index) + 1

    @property
    def reports(self) -> tuple[MoveReport, ...]:
        """What each move did. They are worked out when first asked for, which a list of games never does."""
        known = self._reports
        self._reports = (*known, *map(report_move, self.positions[len(known) :], self.actions[len(known) :]))
        return self._reports

    def _is_choice(self, position: Game) -> bool:
        """Whether a person has a say in the next move, as in a forced strike they do not."""
        return self.seats[position.to_move].person and not must_strike(position)

    def last_choice(self) -> int | None:
        """The index of the latest move that a person chose."""
        earlier = reversed(range(len(self.actions)))
        return next((index for index in earlier if self._is_choice(self.positions[index])), None)

    def undo(self) -> None:
        index = self.last_choice()
        if index is None:
            raise ValueError("there is no move to take back")
        self.undone = (*self.actions[index:], *self.undone)
        del self.actions[index:], self.positions[index + 1 :]
        self.assisted, self._reports = True, self._reports[:index]
        self.revision += 1

    def redo(self) -> None:
        """Make again all the moves that the latest undo took back."""
        if not self.undone:
            raise ValueError("there is no move to make again")
        self._make(self.undone[0])
        while self.undone and not self._is_choice(self.game):
            self._make(self.undone[0])

    def rematch(self, agent: str | None = None) -> "Session":
        """A new deal at the same table, which the next seat begins. `agent` takes the place of every agent."""
        seats = [
            seat if seat.person else Occupant(agent or self.agent_in(number), person=False)
            for number, seat in enumerate(self.seats)
        ]
        return Session.deal(self.roster, seats, self.game.rules, None, (self.positions[0].to_move + 1) % len(seats))

    def try_again(self, index: int) -> "Session":
        """A second game that goes on from just before a move, with a person in the mover's seat."""
        seats, mover = list(self.seats), self.positions[index].to_move
        if not seats[mover].person:
            seats[mover] = Occupant()
        other = Session(self.roster, self.positions[0], seats, self.seed)
        other.positions, other.actions, other.assisted = self.positions[: index + 1], self.actions[:index], True
        other.identity = self.identity
        return other

    def played_by(self, agent: str, seat: int) -> "Session":
        """The same deal played to its end, with an agent in one seat and in the place of every person."""
        other = Session(self.roster, self.positions[0], self.seats, self.seed)
        for number in {seat, *self.people}:
            other.seats[number] = Occupant(agent, person=False)
            other._agents[number, agent] = other._build(agent, number), 0
        while not other.game.is_over:
            other.advance()
        return other
