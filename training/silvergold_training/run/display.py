"""What a run shows on standard error while it trains."""

from collections.abc import Mapping

from rich import progress
from rich.console import Console


class _PatientConsole(Console):
    def on_broken_pipe(self) -> None:
        """Rich would exit. That nobody reads on, as after `| head`, is no reason to lose a run."""
        self.quiet = True


class Display:
    """A progress bar on a terminal, and a line for each evaluation, also in a pipe."""

    def __init__(self, quiet: bool) -> None:
        self._console = _PatientConsole(
            stderr=True, quiet=quiet, markup=False, emoji=False, highlight=False, soft_wrap=True
        )
        columns = progress.BarColumn(), progress.TaskProgressColumn(), progress.TextColumn("{task.description}")
        clocks = progress.TimeElapsedColumn(), progress.TextColumn("left"), progress.TimeRemainingColumn()
        hidden = quiet or not self._console.is_terminal
        self._bar = progress.Progress(
            *columns, *clocks, console=self._console, refresh_per_second=2, transient=True, disable=hidden
        )

    def progress_bar(self, steps: int, total: int) -> progress.Progress:
        self._task = self._bar.add_task("starting", total=total, completed=steps)
        return self._bar

    def say(self, text: str) -> None:
        self._console.print(text)

    def show(self, row: Mapping[str, float]) -> None:
        rate = row["steps"] / max(row["seconds"], 1e-9)
        self._bar.update(self._task, completed=row["steps"], description=f"{rate:,.0f} steps/s")
        shares = [f"{row[key]:.3f} against {key.removeprefix('share/')}" for key in row if key.startswith("share/")]
        if shares:
            self.say(f"{row['steps']:>11,} steps {row['seconds']:>5,.0f} s   share {', '.join(shares)}")
