"""Starting training runs as processes, and looking into their folders."""

import csv
import os
import subprocess
import sys
import time
from pathlib import Path

from silvergold_training.run.folder import RunFolder

WITH_SUPPORT = {
    "PYTHONPATH": os.pathsep.join([str(Path(__file__).parent), os.environ.get("PYTHONPATH", "")]).rstrip(os.pathsep)
}


def metrics(run):
    with (run / "metrics.csv").open() as file:
        return list(csv.DictReader(file))


def outcome(run):
    """The weights' bytes, and the metrics without their seconds."""
    rows = [line.split(",") for line in (run / "metrics.csv").read_text().splitlines()]
    return (run / "model.safetensors").read_bytes(), [row[:1] + row[2:] for row in rows]


def steps_saved(run):
    return RunFolder(run).read_checkpoint()[1]["learner"]["steps"]


def start(folder, *arguments):
    command = [sys.executable, "-m", "silvergold_app", "train", *arguments]
    return subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=os.environ | WITH_SUPPORT
    )


def wait_for_steps(process, run, steps):
    while not (run / "checkpoint.safetensors").exists() or steps_saved(run) < steps:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)
