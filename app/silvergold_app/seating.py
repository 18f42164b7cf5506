"""Who sits where, at a new table or in a file."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from silvergold_app.refusal import Refusal, refused_as
from silvergold_app.roster import FIRST_OPPONENT, level_of
from silvergold_env import Game, Replay
from silvergold_env.io import fields, files

_REPLAY_KEYS, _POSITION_KEYS = ("start", "actions"), ("deck", "drawn", "to_move")


class Occupant(NamedTuple):
    """A person, whose name may be empty, or an agent."""

    name: str = ""
    person: bool = True

    def title(self, number: int) -> str:
        """What a file or a terminal calls the seat."""
        return self.name or f"Player {number + 1}"


def seats_for(players: int, others: Sequence[Occupant]) -> list[Occupant]:
    """A person, and then `others` over and over, or the first opponent if there are none."""
    following = itertools.cycle(others or [Occupant(FIRST_OPPONENT, person=False)])
    return [Occupant(), *itertools.islice(following, players - 1)]


def seats_of(replay: Replay) -> list[Occupant]:
    """Who played. A replay that lists no people, such as the arena's, was played by agents."""
    people = listed_seats(replay, "people", "a person's seat")
    return [
        Occupant("" if seat in people and name == Occupant().title(seat) else name, seat in people)
        for seat, name in enumerate(replay.players)
    ]


def listed_seats(replay: Replay, key: str, what: str) -> frozenset[int]:
    listed = fields.sequence(replay.details.get(key, []), f"details: {key}")
    return frozenset(fields.whole_number(seat, f"details: {what}", 0, len(replay.players) - 1) for seat in listed)


def display_names(seats: Sequence[Occupant]) -> list[str]:
    """A different name in English for each seat, with levels in place of their agents."""
    names = [
        level.title() if not seat.person and (level := level_of(seat.name)) else seat.title(number)
        for number, seat in enumerate(seats)
    ]
    return [f"{name} {number + 1}" if names.count(name) > 1 else name for number, name in enumerate(names)]


def read_replay(data: Any, others: Sequence[Occupant] = ()) -> Replay:
    """A replay as it is, or a typed position as a game in which a person is to move and `others` follow in turn."""
    keys = {fields.match(key, _REPLAY_KEYS + _POSITION_KEYS) for key in data} if isinstance(data, Mapping) else set()
    if not keys - {None}:
        raise Refusal("not_a_game", "it is not a saved game: a replay has 'start', and a position has 'deck'")
    with refused_as("bad_game"):
        if keys.intersection(_REPLAY_KEYS):
            return Replay.from_dict(data)
        game = Game.from_dict(data)
    in_turn = seats_for(game.players, others)
    seats = [in_turn[(number - game.to_move) % game.players] for number in range(game.players)]
    names = [seat.title(number) for number, seat in enumerate(seats)]
    return Replay(game, [], names, {"people": [number for number, seat in enumerate(seats) if seat.person]})


def parse_replay(content: bytes, others: Sequence[Occupant] = ()) -> Replay:
    try:
        data = files.parse_json(content)
    except ValueError as error:
        raise Refusal("not_a_game", f"it is not a saved game: {error}") from None
    return read_replay(data, others)


def load_replay(path: files.PathLike, others: Sequence[Occupant] = ()) -> Replay:
    with fields.within(path):
        return parse_replay(files.read_bytes(path, files.MAX_TEXT_BYTES), others)
