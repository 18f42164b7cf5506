"""All that the lead worker shows and writes while a run goes on."""

import contextlib
import time
from collections.abc import Iterator, Mapping
from typing import Any

from torch.utils.tensorboard import SummaryWriter

from silvergold_agents.references import users_code
from silvergold_training.run.curve import draw_curve
from silvergold_training.run.display import Display
from silvergold_training.run.folder import RunFolder
from silvergold_training.run.history import Figures, History
from silvergold_training.run.progress import OBJECTIVE, Callback, Progress
from silvergold_training.run.trainer import Groups, Trainer


class Recorder:
    """`earlier` is the data of the checkpoint that the run resumes from."""

    def __init__(
        self,
        trainer: Trainer,
        folder: RunFolder,
        display: Display,
        callback: Callback | None,
        earlier: Mapping[str, Any],
    ) -> None:
        self._trainer, self._config, self._folder = trainer, trainer.config, folder
        self._display, self._callback = display, callback
        self._history = History(trainer.config.steps, earlier.get("rows", []), earlier.get("pending", []))
        vars(trainer.exported)[OBJECTIVE] = trainer.config.objective  # for a callback's `save_model`
        self._saved = time.monotonic()
        self._started = self._saved - earlier.get("seconds", 0.0)

    @contextlib.contextmanager
    def recording(self) -> Iterator[None]:
        steps = self._trainer.steps
        # Events after the checkpoint's step are from a run that was killed, and TensorBoard must drop them.
        self._board = SummaryWriter(str(self._folder.tensorboard), purge_step=steps + 1 if steps else 0)
        with self._board, self._display.progress_bar(steps, self._config.steps):
            yield
        draw_curve(self._history.rows, self._config, self._folder.curve)

    def note(self, figures: Figures, was_evaluated: bool) -> bool:
        """Take a rollout's figures, and say whether the callback lets the run go on."""
        trainer, steps = self._trainer, self._trainer.steps
        if was_evaluated:
            self._folder.snapshots.add(trainer.model(), steps, self._config.evaluation.snapshots)
        clock: Figures = {"steps": steps, "seconds": time.monotonic() - self._started}
        answer = None
        if self._callback is not None and steps:
            with users_code():
                answer = self._callback(
                    Progress(steps, clock["seconds"], figures, trainer.exported, self._folder.path, trainer.model)
                )
        goes_on = answer is None or bool(answer)
        for key, figure in (self._history.add(clock, figures, was_evaluated or not goes_on) or {}).items():
            if key not in clock:
                self._board.add_scalar(key, figure, steps)
        self._display.show(clock | figures)
        return goes_on

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._saved >= self._config.checkpoint_seconds

    def save(self, groups: Groups, state: Mapping[str, Any]) -> None:
        workers = self._trainer.workers.count
        history, seconds = self._history, time.monotonic() - self._started
        progress = {"rows": history.rows, "pending": history.pending, "seconds": seconds, "workers": workers}
        self._folder.write_checkpoint(groups, {"config": self._config.to_dict(), "learner": state, **progress})
        self._trainer.model().save(self._folder.model)
        self._folder.write_metrics(history.rows)
        self._saved = time.monotonic()
