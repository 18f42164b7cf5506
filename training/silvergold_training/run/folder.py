"""The files of a run."""

import contextlib
import csv
import io
import os
import shutil
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import filelock
import numpy as np

from silvergold_agents.model_file import MODEL_NAME, read_tensors, write_tensors
from silvergold_agents.registry import path_of
from silvergold_env.io import fields, files
from silvergold_training.config.config import Config
from silvergold_training.config.migrations import FORMAT
from silvergold_training.config.sections import POOL, SELF
from silvergold_training.run.provenance import machine, versions
from silvergold_training.run.snapshots import Snapshots

RECORD_FORMAT = 1
RUNS = Path("runs")


def flattened(groups: Mapping[str, Mapping[str, np.ndarray]]) -> dict[str, np.ndarray]:
    return {f"{group}/{name}": array for group, members in groups.items() for name, array in members.items()}


def grouped(arrays: Mapping[str, np.ndarray]) -> dict[str, dict[str, np.ndarray]]:
    groups: dict[str, dict[str, np.ndarray]] = {}
    for key, array in arrays.items():
        group, _, name = key.partition("/")
        groups.setdefault(group, {})[name] = array
    return groups


class RunFolder:
    def __init__(self, path: files.PathLike) -> None:
        self.path = files.expanded(path)
        self.config = self.path / "config.yaml"
        self.model = self.path / MODEL_NAME
        self.checkpoint = self.path / "checkpoint.safetensors"
        self.record = self.path / "run.json"
        self.rules = self.path / "trained_rules.yaml"
        self.metrics = self.path / "metrics.csv"
        self.curve = self.path / "learning_curve.png"
        self.tensorboard = self.path / "tensorboard"
        self.snapshots = Snapshots(self.path / "snapshots")
        self.ratings, self.ratings_curve = self.path / "elo.csv", self.path / "elo.png"

    @classmethod
    def choose(cls, out: files.PathLike | None, resume: bool, algorithm: str = "ppo") -> "RunFolder":
        """The folder that the user named; else a new one in `runs`, or to resume, the newest there."""
        if out is not None:
            return cls(out)
        if not resume:
            return cls._claim_unused(algorithm)
        runs = [config.parent for config in RUNS.glob("*/config.yaml")]
        if not runs:
            raise ValueError(f"there is no run to resume in {RUNS}: name its folder with --out")
        return cls(max(runs, key=lambda run: run.stat().st_mtime))

    @classmethod
    def _claim_unused(cls, algorithm: str) -> "RunFolder":
        """Making the folder claims it, so that runs that start together get one each."""
        number = 0
        while True:
            number += 1
            RUNS.mkdir(exist_ok=True)
            with contextlib.suppress(FileExistsError):
                (path := RUNS / f"{algorithm}-{number}").mkdir()
                return cls(path)

    def holds(self, name: str | None) -> bool:
        """Whether an agent's name is this run, or a file of it."""
        path = None if name is None else path_of(name)
        own = self.path, self.model, *map(self.snapshots.path, self.snapshots.steps)
        return path is not None and path.resolve() in map(Path.resolve, own)

    @property
    def quoted(self) -> str:
        """The path as it would be typed in a command, where a bare name could be taken for an agent's."""
        return files.as_typed(self._never_bare)

    @property
    def _never_bare(self) -> files.PathLike:
        return os.path.join(os.curdir, self.path) if len(self.path.parts) == 1 else self.path  # noqa: PTH118

    def next_commands(self) -> str:
        """How to measure the model and to play against it, in the run's first game."""
        config = self.read_config()
        (players, rules), agent = config.tables[0], files.as_typed(config.network.agent_name(self._never_bare))
        named = rules.preset or files.as_typed(self.rules)
        table = f" --players {players}" * (players != 2) + f" --rules {named}" * (named != "standard")
        play = f", or silvergold play{f' --opponent {agent}' * (players - 1)}{table}" * (players > 1)
        return f"Next: silvergold arena {agent} heuristic{table}{play}"

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes out. The system lets go of the lock if this one is killed."""
        if self.path.exists() and not self.path.is_dir():
            raise ValueError(f"{self.path} is a file, and a run needs a folder")
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(self.path / "lock").acquire(blocking=False)
        except filelock.Timeout:
            raise ValueError(f"another process is training in {self.path}") from None
        with lock:
            yield

    def clear(self, config: Config, overwrite: bool) -> None:
        """Make way for a new run. Files that are not a run's are left alone."""
        if any(map(self.holds, (config.start_from, *config.league.keys() - {SELF, POOL}))):
            raise ValueError(f"the run would replace the model in {self.path} that it needs: choose another --out")
        ours = [*map(self.snapshots.path, self.snapshots.steps), self.ratings, self.ratings_curve, self.checkpoint]
        ours += [self.model, self.record, self.metrics, self.curve, self.tensorboard, self.rules, self.config]
        if not overwrite and (found := [path.name for path in ours if path.exists()]):
            raise ValueError(
                f"{self.path} already holds a run ({found[-1]}): go on with --resume, choose another --out, "
                "or replace it with --overwrite"
            )
        shutil.rmtree(self.tensorboard, ignore_errors=True)
        for path in ours:
            path.unlink(missing_ok=True)

    def write_config(self, config: Config, kept_files: Mapping[str, bytes]) -> None:
        """With copies of the agents' files that it names, and its first rules if they are no preset."""
        if config.rules[0].preset is None:
            files.write_yaml(self.rules, config.rules[0].to_dict())
        for place, data in kept_files.items():
            (path := self.path / place).parent.mkdir(exist_ok=True)
            files.write_atomically(path, data)
        files.write_yaml(self.config, config.to_dict())

    def stored_config(self) -> Config:
        """The config of a run that is to be resumed."""
        if self.model.exists() and not self.checkpoint.exists():
            raise ValueError(
                f"{self.path} has a model but no checkpoint to resume from: start a new run with start_from"
            )
        if not self.config.is_file():
            raise ValueError(f"there is no run to resume in {self.path}: it has no {self.config.name}")
        return self.read_config()

    def read_config(self) -> Config:
        data = files.read_yaml(self.config)
        with fields.within(self.config):
            return Config.from_dict(data)

    def note_start(self, steps: int, device: str, workers: int) -> None:
        """Add this start of the run to its record, and clear away what a killed one left after its checkpoint."""
        for partial in (*self.path.glob(".*.partial"), *self.snapshots.folder.glob(".*.partial")):
            partial.unlink()
        self.snapshots.drop_after(steps)
        start = {
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
            "from_step": steps,
            "command": sys.argv,
            "versions": versions(),
            "machine": machine() | {"device": device, "workers": workers},
        }
        files.write_json(self.record, {"format": RECORD_FORMAT, "starts": [*self._earlier_starts(), start]})

    def _earlier_starts(self) -> list[Any]:
        if not self.record.exists():
            return []
        record = files.read_json(self.record)
        with fields.within(self.record):
            fields.format_number(fields.mapping(record, "a run's record").get("format"), RECORD_FORMAT)
            return fields.sequence(record.get("starts"), "starts")

    def write_checkpoint(self, groups: Mapping[str, Mapping[str, np.ndarray]], data: Mapping[str, Any]) -> None:
        write_tensors(self.checkpoint, flattened(groups), {"format": FORMAT, **data})

    def read_checkpoint(self) -> tuple[dict[str, dict[str, np.ndarray]], dict[str, Any]]:
        arrays, data = read_tensors(self.checkpoint, FORMAT)
        return grouped(arrays), dict(data)

    def write_metrics(self, rows: Sequence[Mapping[str, float]]) -> None:
        text = io.StringIO()
        table = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)), lineterminator="\n")
        table.writeheader()
        table.writerows(
            {key: value if isinstance(value, int) else f"{value:.6g}" for key, value in row.items()} for row in rows
        )
        try:
            files.write_atomically(self.metrics, text.getvalue())
        except PermissionError as error:  # on Windows, while a spreadsheet has it open; checkpoints hold the rows too
            warnings.warn(f"{self.metrics} is not up to date: {error.strerror}", stacklevel=1)
