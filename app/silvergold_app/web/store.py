"""The server's games. Each is a replay file, written after every change, so that a restart loses none."""

import contextlib
import logging
import re
import secrets
import threading
import weakref
from collections.abc import Iterator
from pathlib import Path

from silvergold_app.match import Match
from silvergold_app.roster import Roster
from silvergold_app.web.guards import Refusal
from silvergold_env import Replay

MOST_GAMES = 100
_KEY = re.compile(r"[0-9a-f]{16}")
_log = logging.getLogger(__name__)


class Store:
    def __init__(self, folder: Path, roster: Roster) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._roster = folder, roster
        self._loaded: dict[str, tuple[tuple[int, ...], Match]] = {}
        self._locks: weakref.WeakValueDictionary[str, threading.Lock] = weakref.WeakValueDictionary()
        self._finding_lock, self._adding = threading.Lock(), threading.Lock()

    def _path(self, key: str) -> Path:
        path = self._folder / f"{key}.json"
        if not (_KEY.fullmatch(key) and path.is_file()):
            raise Refusal(404, "no_game", "there is no such game")
        return path

    def _lock(self, key: str) -> threading.Lock:
        with self._finding_lock:
            return self._locks.setdefault(key, threading.Lock())

    def read(self, key: str, revision: int | None = None) -> Match:
        """A game as it stands, refused unless that is at `revision`. It never changes, so readers need no lock."""
        path = self._path(key)
        stamp = _stamp(path)  # a second server may share the folder
        loaded = self._loaded.get(key)
        if loaded is None or loaded[0] != stamp:
            loaded = self._loaded[key] = stamp, Match.from_replay(self._roster, Replay.load(path))
        if revision not in (None, loaded[1].revision):
            raise Refusal(409, "stale", "the game has moved on since this request was made")
        return loaded[1]

    @contextlib.contextmanager
    def change(self, key: str, revision: int) -> Iterator[Match]:
        """A copy of a game to change. It takes the game's place once it is safely on disk."""
        with self._lock(key):
            match = self.read(key, revision).copy()
            yield match
            self._write(key, match)

    def _write(self, key: str, match: Match) -> None:
        path = self._folder / f"{key}.json"
        match.to_replay().save(path)
        self._loaded[key] = _stamp(path), match

    def add(self, match: Match) -> str:
        """Keep a new game. At the limit the oldest finished game makes room; one in progress never does."""
        with self._adding:
            games = self.games()
            if len(games) >= MOST_GAMES:
                finished = [key for key, other, _ in games if other.game.is_over]
                if not finished:
                    raise Refusal(409, "too_many", f"{MOST_GAMES} games are open: finish or delete one")
                self.delete(finished[-1])
            key = secrets.token_hex(8)
            self._write(key, match)
        return key

    def delete(self, key: str) -> None:
        with self._lock(key):
            self._path(key).unlink()
            self._loaded.pop(key, None)

    def games(self) -> list[tuple[str, Match, float]]:
        """Each game with its key and the time of its last change, the latest first."""
        games = []
        for path in self._folder.glob("*.json"):
            try:
                games.append((path.stem, self.read(path.stem), path.stat().st_mtime))
            except (Refusal, FileNotFoundError):
                continue  # not a file of ours, or deleted just now
            except ValueError as error:
                _log.warning("left out a damaged game: %s", error)
        return sorted(games, key=lambda game: -game[2])


def _stamp(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_mtime_ns, status.st_size
