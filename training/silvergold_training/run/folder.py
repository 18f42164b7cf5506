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
from silvergold_training.run.config import Config
from silvergold_training.run.provenance import machine, versions

CHECKPOINT_FORMAT = 1
RECORD_FORMAT = 1
RUNS = Path("runs")


class RunFolder:
    def __init__(self, path: files.PathLike) -> None:
        self.path = files.expanded(path)
        self.config = self.path / "config.yaml"
        self.model = self.path / MODEL_NAME
        self.checkpoint = self.path / "checkpoint.safetensors"
        self.record = self.path / "run.json"
        self.metrics = self.path / "metrics.csv"
        self.curve = self.path / "learning_curve.png"
        self.tensorboard = self.path / "tensorboard"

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
        return path is not None and path.resolve() in (self.path.resolve(), self.model.resolve())

    @property
    def quoted(self) -> str:
        """The path as it would be typed in a command, where a bare name could be taken for an agent's."""
        return self.as_agent(None)

    def as_agent(self, network: str | None) -> str:
        """The run's name in a command, with that of the user's own network if it has one."""
        path = os.path.join(os.curdir, self.path) if len(self.path.parts) == 1 else self.path  # noqa: PTH118
        return files.as_typed(f"{path}@{network}" if network else path)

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

    def begin(self, config: Config, overwrite: bool) -> None:
        """Start a new run here. Files that are not a run's are left alone."""
        ours = [self.checkpoint, self.model, self.record, self.metrics, self.curve, self.tensorboard, self.config]
        if not overwrite and (found := [path.name for path in ours if path.exists()]):
            raise ValueError(
                f"{self.path} already holds a run ({found[-1]}): go on with --resume, choose another --out, "
                "or replace it with --overwrite"
            )
        shutil.rmtree(self.tensorboard, ignore_errors=True)
        for path in ours:
            path.unlink(missing_ok=True)
        files.write_yaml(self.config, config.to_dict())

    def stored_config(self) -> Config:
        if self.model.exists() and not self.checkpoint.exists():
            raise ValueError(
                f"{self.path} has a model but no checkpoint to resume from: start a new run with start_from"
            )
        if not self.config.is_file():
            raise ValueError(f"there is no run to resume in {self.path}: it has no {self.config.name}")
        return Config.load(self.config)

    def note_start(self, steps: int, device: str, workers: int) -> None:
        """Add this start of the run to its record, and clear away what a killed one left half written."""
        for partial in self.path.glob(".*.partial"):
            partial.unlink()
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

    def write_checkpoint(self, arrays: Mapping[str, np.ndarray], data: Mapping[str, Any]) -> None:
        write_tensors(self.checkpoint, arrays, {"format": CHECKPOINT_FORMAT, **data})

    def read_checkpoint(self) -> tuple[dict[str, np.ndarray], Mapping[str, Any]]:
        return read_tensors(self.checkpoint, CHECKPOINT_FORMAT)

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
