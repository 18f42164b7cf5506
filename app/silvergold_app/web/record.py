"""A person's wins and losses against the agents. Each result is a small file, written once and never removed."""

import collections
import hashlib
import logging
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from silvergold_app.roster import FIRST_OPPONENT
from silvergold_app.session import Session
from silvergold_env.io import files

ENDINGS = ("won", "tied", "lost", "assisted")
_log = logging.getLogger(__name__)

Counts = dict[tuple[str, ...], dict[str, int]]  # for each set of opponents, how often each ending came


class _StoredResult(BaseModel):
    format: Literal[1] = 1
    opponents: tuple[str, ...]
    ending: Literal["won", "tied", "lost"]
    assisted: bool  # by a hint or an undo


def keep_result(folder: Path, session: Session) -> None:
    """Count a game that one person has finished against agents, unless it or a copy of it was counted before."""
    winners, people = session.game.winners(), session.people
    if not winners or len(people) != 1 or len(session.seats) == 1:
        return
    path = folder / f"{hashlib.blake2b(session.identity.encode(), digest_size=8).hexdigest()}.json"
    if path.exists():
        return
    opponents = {
        FIRST_OPPONENT if number in session.stood_in else seat.name
        for number, seat in enumerate(session.seats)
        if not seat.person
    }
    result = _StoredResult(
        opponents=tuple(sorted(opponents)),
        ending="won" if winners == people else "tied" if people[0] in winners else "lost",
        assisted=session.assisted or session.hints > 0,
    )
    folder.mkdir(exist_ok=True)
    files.write_json(path, result.model_dump())


def count_results(folder: Path) -> Counts:
    """An assisted game counts as that, whatever its ending."""
    counts: Counts = collections.defaultdict(lambda: dict.fromkeys(ENDINGS, 0))
    for path in folder.glob("*.json"):
        try:
            result = _StoredResult.model_validate_json(path.read_bytes())
        except ValidationError:
            _log.warning("left out of the record, as it is damaged or from a newer release: %s", path)
        else:
            counts[result.opponents]["assisted" if result.assisted else result.ending] += 1
    return dict(sorted(counts.items()))
