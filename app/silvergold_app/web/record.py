"""A person's wins and losses against the agents. Each result is a small file, written once and never removed."""

import collections
import contextlib
import hashlib
import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError, model_validator

from silvergold_app.roster import FIRST_OPPONENT, stored_agent
from silvergold_app.session import Session
from silvergold_env.io import files

ENDINGS = ("won", "tied", "lost", "assisted")
_log = logging.getLogger(__name__)


class Opponent(BaseModel, frozen=True):
    name: str
    digest: str = ""  # of the weights or the code, for an agent whose name holds no version


class GameResult(BaseModel):
    format: Literal[2] = 2
    opponents: tuple[Opponent, ...]  # one for each seat
    ending: Literal["won", "tied", "lost"]
    assisted: bool  # by a hint or an undo

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, data: Any) -> Any:
        match data:
            case {"format": 1, "opponents": [*names]}:
                return data | {"format": 2, "opponents": [{"name": stored_agent(str(name))} for name in names]}
        return data


def result_of(session: Session, just_ended: bool = True) -> GameResult | None:
    """How a game of one person against agents ended. A run's weights may have changed since an earlier game."""
    winners, people = session.game.winners(), session.people
    if not winners or len(people) != 1 or len(session.seats) == 1:
        return None
    names = sorted(
        FIRST_OPPONENT if number in session.stood_in else seat.name
        for number, seat in enumerate(session.seats)
        if not seat.person
    )
    return GameResult(
        opponents=tuple(Opponent(name=name, digest=session.roster.digest(name) * just_ended) for name in names),
        ending="won" if winners == people else "tied" if people[0] in winners else "lost",
        assisted=session.assisted or session.hints > 0,
    )


def file_name(identity: str) -> str:
    """Every copy of a game has the same."""
    return f"{hashlib.blake2b(identity.encode(), digest_size=8).hexdigest()}.json"


class Record:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._read: Mapping[str, GameResult] = {}

    def keep(self, identity: str, result: GameResult) -> None:
        if not (path := self._folder / file_name(identity)).exists():
            self._folder.mkdir(exist_ok=True)
            files.write_json(path, result.model_dump(mode="json"))

    def results(self) -> Mapping[str, GameResult]:
        """Each by its file's name."""
        found = {}
        for path in self._folder.glob("*.json"):
            try:
                with contextlib.suppress(FileNotFoundError):
                    found[path.name] = self._read.get(path.name) or GameResult.model_validate_json(path.read_bytes())
            except ValidationError:
                _log.warning("left out of the record, as it is damaged or from a newer release: %s", path)
        self._read = found
        return found


def count(results: Iterable[GameResult]) -> list[tuple[tuple[Opponent, ...], dict[str, int]]]:
    """For each table of opponents, how often each ending came. An assisted game counts as that, whatever its ending."""
    rows: dict[tuple[Opponent, ...], dict[str, int]] = collections.defaultdict(lambda: dict.fromkeys(ENDINGS, 0))
    for result in results:
        rows[result.opponents]["assisted" if result.assisted else result.ending] += 1
    return sorted(rows.items(), key=lambda row: [(each.name, each.digest) for each in row[0]])
