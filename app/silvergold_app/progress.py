"""A command's progress, on standard error."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

_SECONDS_A_LOG_LINE = 15


@contextlib.contextmanager
def progress_of(things: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and otherwise a line now and then. Meanwhile, what an agent prints goes there too."""
    console, last_line = Console(stderr=True, markup=False, emoji=False, soft_wrap=True), time.monotonic()
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task(things.capitalize(), total=None)

    def show(done: int, total: int) -> None:
        nonlocal last_line
        bar.update(task, completed=done, total=total)
        if bar.disable and time.monotonic() - last_line > _SECONDS_A_LOG_LINE:
            last_line = time.monotonic()
            print(f"{done} of {total} {things}", file=sys.stderr)

    with contextlib.redirect_stdout(sys.stderr), bar:
        yield show
