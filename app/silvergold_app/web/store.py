"""The server's games. Each is a replay file, written after every change, so that a restart loses none."""

import contextlib
import dataclasses
import os
import re
import secrets
import threading
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from silvergold_app.refusal import Refusal, refused_as
from silvergold_app.roster import Roster
from silvergold_app.session import Session
from silvergold_app.web.record import GameResult, Record, file_name, result_of
from silvergold_env import Replay

MOST_DELETED = 20  # that can still be restored
_MOST_IN_MEMORY = 100
_FILE = re.compile(r"[0-9a-f]{16}\.json")


class GameFile(NamedTuple):
    """A kept game's file as it is now. A second server may share the folder."""

    changed: int  # in nanoseconds
    key: str
    size: int
    inode: int

    @classmethod
    def of(cls, file: Path | os.DirEntry[str]) -> "GameFile":
        status = file.stat()
        return cls(status.st_mtime_ns, file.name.removesuffix(".json"), status.st_size, status.st_ino)


class _Marks(BaseModel):
    """What ties a kept game to its copies and to the record. It is read without playing the game through."""

    identity: str
    revision: int
    assisted: bool
    hints: int
    result: GameResult | None  # of its first ending on this page


class _KeptGame(BaseModel):
    details: _Marks


class Store:
    def __init__(self, folder: Path, roster: Roster) -> None:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        self._folder, self._roster = folder, roster
        self._record, self._deleted = Record(folder / "results"), folder / "deleted"
        self._sessions: dict[str, tuple[GameFile, Session]] = {}
        self._marks: dict[str, tuple[GameFile, _Marks]] = {}
        self._locks: weakref.WeakValueDictionary[str, threading.Lock] = weakref.WeakValueDictionary()
        self._finding_lock = threading.Lock()

    def _path(self, key: str, folder: Path | None = None) -> Path:
        path = (folder or self._folder) / f"{key}.json"
        if not (_FILE.fullmatch(f"{key}.json") and path.is_file()):
            raise Refusal("no_game", "there is no such game", 404)
        return path

    def _lock(self, key: str) -> threading.Lock:
        with self._finding_lock:
            return self._locks.setdefault(key, threading.Lock())

    def entries(self, folder: Path | None = None) -> list[GameFile]:
        """Every kept game, the latest first. None is opened."""
        found = []
        with contextlib.suppress(FileNotFoundError), os.scandir(folder or self._folder) as listing:
            for file in listing:
                with contextlib.suppress(FileNotFoundError):  # deleted just now
                    found += [GameFile.of(file)] if _FILE.fullmatch(file.name) else []
        return sorted(found, reverse=True)

    def _open(self, path: Path) -> Session:
        with refused_as("damaged"):
            return Session.from_replay(self._roster, Replay.load(path))

    def _hold(self, entry: GameFile, session: Session) -> None:
        self._sessions.pop(entry.key, None)
        self._sessions[entry.key] = entry, session
        for key in list(self._sessions)[:-_MOST_IN_MEMORY]:
            self._sessions.pop(key, None)

    def read(self, key: str, revision: int | None = None) -> Session:
        """A game as it stands, refused unless that is at `revision`. It never changes, so readers need no lock."""
        entry, held = GameFile.of(path := self._path(key)), self._sessions.get(key)
        self._hold(entry, session := held[1] if held and held[0] == entry else self._open(path))
        if revision not in (None, session.revision):
            raise Refusal("stale", "the game has moved on since this request was made", 409)
        return session

    def _marks_of(self, entry: GameFile, folder: Path | None = None) -> _Marks:
        if (held := self._marks.get(entry.key)) and held[0] == entry:
            return held[1]
        path = self._path(entry.key, folder)
        try:
            marks = _KeptGame.model_validate_json(path.read_bytes()).details
        except ValidationError:  # release 0.1 kept no result in a game, and counted every finished one
            session = self._open(path)
            marks = _Marks(**session.to_replay().details, result=result_of(session, just_ended=False))
        self._marks[entry.key] = entry, marks
        return marks

    def _all_marks(self, folder: Path | None = None) -> Iterator[_Marks]:
        for entry in self.entries(folder):
            with contextlib.suppress(Refusal, FileNotFoundError):
                yield self._marks_of(entry, folder)

    def results(self) -> dict[str, GameResult]:
        """The record: its files, and for any that is missing, what the kept game says."""
        ended = [(file_name(marks.identity), marks.result) for marks in self._all_marks() if marks.result]
        # Release 0.1 left copies that disagree. The oldest unassisted one was the first to end.
        return {**dict(sorted(ended, key=lambda each: not each[1].assisted)), **self._record.results()}

    @contextlib.contextmanager
    def change(self, key: str, revision: int) -> Iterator[Session]:
        """A copy of a game to change. It takes the game's place once it is safely on disk."""
        with self._lock(key):
            session = self.read(key, revision).copy()
            was_over, result = session.game.is_over, self._marks_of(GameFile.of(self._path(key))).result
            yield session
            if result := result or (None if was_over else result_of(session)):
                result = self.results().get(file_name(session.identity), result)  # a copy may have ended first
            self._write(key, session, result)

    def _write(self, key: str, session: Session, result: GameResult | None) -> None:
        path, replay = self._folder / f"{key}.json", session.to_replay()
        details = {**replay.details, "result": result and result.model_dump(mode="json")}
        dataclasses.replace(replay, details=details).save(path)
        self._hold(GameFile.of(path), session)
        if result:
            with contextlib.suppress(OSError):  # the game holds it too
                self._record.keep(session.identity, result)

    def add(self, session: Session) -> str:
        self._write(key := secrets.token_hex(8), session, None)
        return key

    def add_loaded(self, session: Session) -> str:
        """Keep a game from a file. An earlier save of a game that went on here takes its later moves back."""
        for marks in (*self._all_marks(), *self._all_marks(self._deleted)):
            if marks.identity == session.identity:
                session.assisted |= marks.assisted or marks.revision > session.revision
                session.hints = max(session.hints, marks.hints)
        return self.add(session)

    def delete(self, key: str) -> None:
        """Set a game aside. It can be restored until `MOST_DELETED` more have followed it. Its result stays."""
        with self._lock(key):
            path = self._path(key)
            with contextlib.suppress(Refusal):
                if (marks := self._marks_of(GameFile.of(path))).result:
                    self._record.keep(marks.identity, self.results()[file_name(marks.identity)])
            self._deleted.mkdir(exist_ok=True)
            for old in self.entries(self._deleted)[MOST_DELETED - 1 :]:
                (self._deleted / f"{old.key}.json").unlink(missing_ok=True)
            path.replace(self._deleted / path.name).touch()

    def restore(self, key: str) -> None:
        with self._lock(key):
            path = self._path(key, self._deleted)
            path.replace(self._folder / path.name)
