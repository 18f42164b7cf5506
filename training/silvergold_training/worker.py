"""A worker other than the lead. It gets all that it needs from the lead, and so needs no shared disk."""

import dataclasses
import json
import os
import sys
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from silvergold_agents.networks.loading import set_weights
from silvergold_agents.references import users_traceback
from silvergold_training.run.config import Config
from silvergold_training.run.evaluation import Evaluator
from silvergold_training.run.learner import choose_device
from silvergold_training.run.loop import run_to_the_end
from silvergold_training.run.processes import fastest_gradient_group, meet_locally
from silvergold_training.run.torch_state import own_torch_state
from silvergold_training.run.trainer import Trainer
from silvergold_training.run.workers import WorkerLost, Workers
from silvergold_training.trainers import trainer_of


def send_start(trainer: Trainer, arrays: Mapping[str, np.ndarray], resumed: Mapping[str, Any] | None) -> None:
    """The lead's side of `follow`: the config, and a new run's weights or a resumed one's whole state."""
    if trainer.workers.count > 1:
        trainer.workers.broadcast(json.dumps({"config": trainer.config.to_dict(), "resumed": resumed}).encode())
        trainer.workers.broadcast(safetensors.numpy.save({k: np.array(v, order="C") for k, v in arrays.items()}))
        _choose_gradient_group(trainer)


def follow(workers: Workers) -> None:
    start, arrays = json.loads(workers.broadcast()), safetensors.numpy.load(workers.broadcast())
    config = Config.from_dict(start["config"])
    with own_torch_state(config.threads, choose_device(config, workers)):
        trainer, evaluator = trainer_of(config, workers), Evaluator(config, workers)
        if start["resumed"] is None:
            set_weights(trainer.learner.network, arrays)
        else:
            trainer.restore(arrays, start["resumed"])
        _choose_gradient_group(trainer)
        run_to_the_end(trainer, evaluator, evaluator(trainer.learner) if start["resumed"] is None else None, None)


def _choose_gradient_group(trainer: Trainer) -> None:
    group = fastest_gradient_group(trainer.workers, trainer.learner.device)
    trainer.workers = dataclasses.replace(trainer.workers, gradient_group=group)


def _end_with_the_lead() -> None:
    os.read(sys.stdin.fileno(), 1)  # the lead never writes, and the pipe closes however it ends
    os._exit(1)


def _main(file: str, rank: int, count: int) -> None:
    threading.Thread(target=_end_with_the_lead, daemon=True).start()
    Path(f"{file}.{rank}").touch()
    try:
        meet_locally(file, rank, count)
        follow(Workers(rank, count, rank))
    except WorkerLost:
        sys.exit(1)  # the lead tells the user
    except ValueError as error:
        sys.exit(f"worker {rank}: {users_traceback(error) or error}")


if __name__ == "__main__":
    _main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
