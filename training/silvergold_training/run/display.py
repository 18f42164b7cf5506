"""What a run shows on standard error while it trains."""

from collections.abc import Mapping

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from silvergold_training.run.config import Config


class Display:
    """A progress bar on a terminal, and a line for each evaluation, also in a pipe."""

    def __init__(self, config: Config, steps: int, quiet: bool) -> None:
        self._opponents = config.evaluation.opponents
        self._console = Console(stderr=True, quiet=quiet, markup=False, emoji=False, highlight=False, soft_wrap=True)
        columns = BarColumn(), TaskProgressColumn(), TextColumn("{task.description}")
        clocks = TimeElapsedColumn(), TextColumn("left"), TimeRemainingColumn()
        hidden = quiet or not self._console.is_terminal
        self.bar = Progress(
            *columns, *clocks, console=self._console, refresh_per_second=2, transient=True, disable=hidden
        )
        self._task = self.bar.add_task("starting", total=config.steps, completed=steps)

    def say(self, text: str) -> None:
        self._console.print(text)

    def show(self, row: Mapping[str, float]) -> None:
        rate = row["steps"] / max(row["seconds"], 1e-9)
        self.bar.update(self._task, completed=row["steps"], description=f"{rate:,.0f} steps/s")
        shares = [f"{row[f'share/{name}']:.3f} against {name}" for name in self._opponents if f"share/{name}" in row]
        if shares:
            self.say(f"{row['steps']:>11,} steps {row['seconds']:>5,.0f} s   share {', '.join(shares)}")
