"""A game from its first position, move by move."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

from silvergold_env.engine.state import MAX_CARDS, STRIKE
from silvergold_env.game.copying import IndependentCopies
from silvergold_env.game.game import Game
from silvergold_env.io import fields, files

FORMAT = 1
LONGEST_NAME = 4096  # an agent's name may be a path
_REQUIRED = ("format", "start", "actions", "players")


def _read_details(value: Any) -> dict[str, Any]:
    """A copy, checked now so that saving cannot fail once a game has been played."""
    details = dict(fields.mapping(value, "details"))
    try:
        return files.parse_json(files.json_bytes({"details": details}))["details"]
    except (TypeError, ValueError, RecursionError) as error:
        raise ValueError(f"details must be JSON data: {error}") from None


@dataclasses.dataclass(frozen=True, eq=False)
class Replay(IndependentCopies):
    """The first position, the actions, and who played. The game need not be over.

    `details` is JSON data of the writer's own, such as the deal's seed as a string.
    """

    start: Game
    actions: Sequence[int]
    players: Sequence[str]
    details: Mapping[str, Any] = dataclasses.field(default_factory=dict)

    def __post_init__(self) -> None:
        names = fields.sequence(self.players, "players", self.start.players, self.start.players)
        actions = fields.sequence(list(self.actions), "actions", 0, MAX_CARDS)
        vars(self).update(
            start=self.start.clone(),
            actions=tuple(fields.whole_number(action, "an action", 0, STRIKE) for action in actions),
            players=tuple(fields.label(name, "a player's name", LONGEST_NAME) for name in names),
            details=_read_details(self.details),
        )
        self.final()

    def positions(self) -> Iterator[Game]:
        """The first position, and then the one after each move."""
        game = self.start.clone()
        yield game.clone()
        for number, action in enumerate(self.actions, 1):
            with fields.within(f"move {number}"):
                game.play(action)
            yield game.clone()

    def final(self) -> Game:
        *_, game = self.positions()
        return game

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "start": self.start.to_dict(),
            "actions": list(self.actions),
            "players": list(self.players),
            "details": dict(self.details),
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        if "format" in fields.mapping(data, "a replay"):
            fields.format_number(data["format"], FORMAT)
        if "deck" in data and "start" not in data:
            raise ValueError("it is a game, not a replay")
        given = fields.keyed(data, "the replay", (*_REQUIRED, "details"), _REQUIRED)
        with fields.within("start"):
            start = Game.from_dict(given["start"])
        return cls(start, fields.sequence(given["actions"], "actions"), given["players"], given.get("details", {}))

    def save(self, path: files.PathLike) -> None:
        files.write_json(path, self.to_dict())

    @classmethod
    def load(cls, path: files.PathLike) -> Self:
        data = files.read_json(path)
        with fields.within(path):
            return cls.from_dict(data)
