"""A training run from start to end: evaluation, logs, checkpoints and Ctrl-C."""

import contextlib
import signal
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from torch.utils.tensorboard import SummaryWriter

from silvergold_env.io import fields, files
from silvergold_training.ppo.trainer import Learner
from silvergold_training.run.config import POOL, SELF, Config, ConfigLike
from silvergold_training.run.curve import draw_curve
from silvergold_training.run.display import Display
from silvergold_training.run.evaluation import Evaluator
from silvergold_training.run.folder import RunFolder
from silvergold_training.run.torch_state import own_torch_state

_MAX_ROWS = 2000  # of training metrics; a longer run averages several rollouts in each
_PPO_METRICS = ("learning_rate", "entropy_loss", "value_loss", "approx_kl", "clip_fraction", "explained_variance")
_FREE_TO_CHANGE = ("device", "threads", "checkpoint_seconds")


def train(
    config: ConfigLike | None = None,
    out: files.PathLike | None = None,
    *,
    resume: bool = False,
    overwrite: bool = False,
    quiet: bool = False,
) -> Path:
    """Train with PPO, and return the run's folder, which `silvergold_agents.load` opens.

    `config` is a `Config`, a mapping, a shipped config's name or a YAML file's path; by default `default`, or with
    `resume` the run's own. `out` is by default a new folder in `runs`, or with `resume` the newest there. Ctrl-C
    saves a checkpoint and then raises `KeyboardInterrupt`.
    """
    if resume and overwrite:
        raise ValueError("a run can be resumed or overwritten, not both")
    if resume:
        folder = RunFolder.choose(out, resume)
        config = folder.stored_config() if config is None else Config.load(config)
        _check_same(config, folder.stored_config().to_dict(), folder.config)
    config = Config.load("default" if config is None else config)
    with own_torch_state(config.threads):
        run = _Run(config, folder if resume else None, quiet)  # what can be refused comes before a folder is touched
        folder = folder if resume else RunFolder.choose(out, resume)
        if folder.holds(config.start_from) or folder.holds(
            config.opponent if config.opponent not in (SELF, POOL) else None
        ):
            raise ValueError(f"the run would replace the model in {folder.path} that it needs: choose another --out")
        with folder.locked():
            if not resume:
                folder.begin(config, overwrite)
            run.finish(folder)
    return folder.path


def _check_same(config: Config, stored: dict[str, Any], place: Path) -> None:
    for key, value in config.to_dict().items():
        if key not in _FREE_TO_CHANGE and value != stored[key]:
            raise ValueError(
                f"{place}: the run has {key} {stored[key]}, not {value}, and goes on only as it began. "
                f"To build on it with other settings, start a new run with start_from: {place.parent}"
            )


@contextlib.contextmanager
def _polite_interrupts() -> Iterator[threading.Event]:
    """The first Ctrl-C or SIGTERM only asks to stop. A second one stops at once."""
    asked = threading.Event()

    def ask(*_: Any) -> None:
        if asked.is_set():
            raise KeyboardInterrupt
        asked.set()

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = [signal.signal(number, ask) for number in numbers]
    try:
        yield asked
    finally:
        for number, handler in zip(numbers, handlers, strict=True):
            signal.signal(number, handler)


class _Run:
    def __init__(self, config: Config, resumed: RunFolder | None, quiet: bool) -> None:
        self._config = config
        self._learner, self._evaluate = Learner(config), Evaluator(config)
        self._rows: list[dict[str, float]] = []
        self._pending: list[dict[str, float]] = []  # of the rollouts since the last row
        self._seen_at, seconds = -1, 0.0
        if resumed and resumed.checkpoint.exists():
            seconds = self._restore(resumed)
        else:
            self._learner.take_first_weights()
        self._started = time.monotonic() - seconds
        self._saved = time.monotonic()
        self._first_row = None if self._rows else self._evaluation()
        self._display = Display(config, self._learner.steps, quiet)

    def _restore(self, folder: RunFolder) -> float:
        arrays, data = folder.read_checkpoint()
        try:
            _check_same(self._config, Config.from_dict(data["config"]).to_dict(), folder.checkpoint)
            with fields.within(folder.checkpoint):
                self._learner.restore(arrays, data["learner"])
            self._rows, self._pending, self._seen_at = data["rows"], data["pending"], self._learner.steps
            return float(data["seconds"])
        except (KeyError, TypeError) as error:
            raise ValueError(f"{folder.checkpoint}: it is not a whole checkpoint ({error!r})") from None

    def finish(self, folder: RunFolder) -> None:
        self._folder, steps = folder, self._learner.steps
        folder.note_start(steps, str(self._learner.ppo.device))
        self._display.say(f"{'Resuming' if steps else 'Training'} in {folder.path}, to {self._config.steps:,} steps.")
        # Events after the checkpoint's step are from a run that was killed, and TensorBoard must drop them.
        self._board = SummaryWriter(str(folder.tensorboard), purge_step=steps + 1 if steps else 0)
        with self._board, self._display.bar, _polite_interrupts() as self._asked_to_stop:
            self._learner.learn(self._between_rollouts)
            self._observe()
            self._save()
        draw_curve(self._rows, self._config, folder.curve)

    def _between_rollouts(self) -> None:
        self._observe()
        stopping = self._asked_to_stop.is_set()
        if stopping or time.monotonic() - self._saved >= self._config.checkpoint_seconds:
            self._save()
        if stopping:
            line = f"silvergold train --resume --out {self._folder.quoted}"
            self._display.say(f"Stopped and saved at {self._learner.steps:,} steps. To go on: {line}")
            raise KeyboardInterrupt

    def _evaluation(self) -> dict[str, float]:
        return self._evaluate(self._learner.agent(self._evaluate.rules))

    def _observe(self) -> None:
        """Note how the last rollout went, and evaluate if it is time."""
        config, learner, steps = self._config, self._learner, self._learner.steps
        if steps == self._seen_at:
            return
        before, self._seen_at = self._seen_at, steps
        if steps:
            if not all(weights.isfinite().all() for weights in learner.network.parameters()):
                raise ValueError(
                    f"the weights are not finite at {steps:,} steps: lower ppo.learning_rate, or check the rewards"
                )
            logged = learner.ppo.logger.name_to_value
            figures = {f"train/{name}": float(logged[f"train/{name}"]) for name in _PPO_METRICS}
            if scores := learner.tables.take_final_scores():
                figures["train/score"] = float(np.mean(scores))
            self._pending.append({key: figure for key, figure in figures.items() if np.isfinite(figure)})
        evaluates = steps >= config.steps or steps // config.evaluation.every > before // config.evaluation.every
        row = (self._evaluation() if steps else self._first_row or {}) if evaluates else {}
        clock = {"steps": steps, "seconds": time.monotonic() - self._started}
        if evaluates or steps * _MAX_ROWS // config.steps > before * _MAX_ROWS // config.steps:
            for key in dict.fromkeys(key for figures in self._pending for key in figures):
                row[key] = float(np.mean([figures[key] for figures in self._pending if key in figures]))
            for key, figure in row.items():
                self._board.add_scalar(key, figure, steps)
            self._rows.append(clock | row)
            self._pending = []
        self._display.show(clock | row)

    def _save(self) -> None:
        arrays, learner = self._learner.state()
        progress = {"rows": self._rows, "pending": self._pending, "seconds": time.monotonic() - self._started}
        self._folder.write_checkpoint(arrays, {"config": self._config.to_dict(), "learner": learner, **progress})
        self._learner.model().save(self._folder.model)
        self._folder.write_metrics(self._rows)
        self._saved = time.monotonic()
