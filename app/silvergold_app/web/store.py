"""The server's games. Each is a replay file, written after every change, so that a restart loses none."""

import contextlib
import re
import secrets
import threading
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from silvergold_app.refusal import Refusal, refused_as
from silvergold_app.roster import Roster
from silvergold_app.session import Session
from silvergold_app.web.record import Counts, count_results, keep_result
from silvergold_env import Replay

MOST_GAMES = 100
MOST_DELETED = 20  # that can still be restored
_KEY = re.compile(r"[0-9a-f]{16}")


class Damage(NamedTuple):
    """A kept game that cannot be opened."""

    id: str
    cause: str
    changed: float


class Store:
    def __init__(self, folder: Path, roster: Roster) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._roster = folder, roster
        self._results, self._deleted = folder / "results", folder / "deleted"
        self._loaded: dict[str, tuple[tuple[int, ...], Session]] = {}
        self._locks: weakref.WeakValueDictionary[str, threading.Lock] = weakref.WeakValueDictionary()
        self._finding_lock, self._adding = threading.Lock(), threading.Lock()

    def _path(self, key: str, folder: Path | None = None) -> Path:
        path = (folder or self._folder) / f"{key}.json"
        if not (_KEY.fullmatch(key) and path.is_file()):
            raise Refusal("no_game", "there is no such game", 404)
        return path

    def _lock(self, key: str) -> threading.Lock:
        with self._finding_lock:
            return self._locks.setdefault(key, threading.Lock())

    def read(self, key: str, revision: int | None = None) -> Session:
        """A game as it stands, refused unless that is at `revision`. It never changes, so readers need no lock."""
        path = self._path(key)
        stamp = _stamp(path)  # a second server may share the folder
        loaded = self._loaded.get(key)
        if loaded is None or loaded[0] != stamp:
            with refused_as("damaged"):
                loaded = self._loaded[key] = stamp, Session.from_replay(self._roster, Replay.load(path))
            self._count(loaded[1])  # it may have ended under a release that kept no results
        if revision not in (None, loaded[1].revision):
            raise Refusal("stale", "the game has moved on since this request was made", 409)
        return loaded[1]

    @contextlib.contextmanager
    def change(self, key: str, revision: int) -> Iterator[Session]:
        """A copy of a game to change. It takes the game's place once it is safely on disk."""
        with self._lock(key):
            session = self.read(key, revision).copy()
            yield session
            self._write(key, session)

    def _write(self, key: str, session: Session) -> None:
        path = self._folder / f"{key}.json"
        session.to_replay().save(path)
        self._loaded[key] = _stamp(path), session
        self._count(session)

    def _count(self, session: Session) -> None:
        with contextlib.suppress(OSError):  # the game itself is safe, and `record` tries again
            keep_result(self._results, session)

    def record(self) -> Counts:
        for _, session, _ in self.games():
            self._count(session)
        return count_results(self._results)

    def add(self, session: Session) -> str:
        """Keep a new game. At the limit the oldest finished game makes room; one in progress never does."""
        with self._adding:
            games = self.games()
            if len(games) >= MOST_GAMES:
                finished = [key for key, other, _ in games if other.game.is_over]
                if not finished:
                    raise Refusal(
                        "too_many", f"{MOST_GAMES} games are open in {self._folder}: finish or delete one", 409
                    )
                self.delete(finished[-1])
            key = secrets.token_hex(8)
            self._write(key, session)
        return key

    def delete(self, key: str) -> None:
        """Set a game aside. It can be restored until `MOST_DELETED` more have followed it."""
        with self._lock(key):
            path = self._path(key)
            with contextlib.suppress(Refusal):
                keep_result(self._results, self.read(key))
            self._deleted.mkdir(exist_ok=True)
            for old in sorted(self._deleted.glob("*.json"), key=lambda old: -old.stat().st_mtime_ns)[
                MOST_DELETED - 1 :
            ]:
                old.unlink(missing_ok=True)
            path.replace(self._deleted / path.name).touch()
            self._loaded.pop(key, None)

    def restore(self, key: str) -> None:
        with self._lock(key):
            path = self._path(key, self._deleted)
            path.replace(self._folder / path.name)

    def _kept(self) -> list[tuple[str, Session | Refusal, float]]:
        kept: list[tuple[str, Session | Refusal, float]] = []
        for path in self._folder.glob("*.json"):
            with contextlib.suppress(FileNotFoundError):  # deleted just now
                changed = path.stat().st_mtime
                try:
                    kept.append((path.stem, self.read(path.stem), changed))
                except Refusal as refusal:
                    kept.append((path.stem, refusal, changed))
        return sorted(kept, key=lambda game: -game[2])

    def games(self) -> list[tuple[str, Session, float]]:
        """Each game with its key and the time of its last change, the latest first."""
        return [(key, game, changed) for key, game, changed in self._kept() if isinstance(game, Session)]

    def damaged(self) -> list[Damage]:
        return [
            Damage(key, str(fault), changed)
            for key, fault, changed in self._kept()
            if isinstance(fault, Refusal) and fault.kind == "damaged"
        ]


def _stamp(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_mtime_ns, status.st_size
