"""What each trick that leans on Numba's internals gains: a copy of the package without it, beside one with it.

Figures are processor time, except for the threads' spinning, which gains only on the clock and on an idle machine.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

import silvergold_env

_START = """
import time, silvergold_env as sg
game = sg.Game()
game.observe(0), game.play(game.legal_actions()[0])
print(time.process_time())
"""
_LOOP = """
import time, silvergold_env as sg
{}
def seconds():
    started = time.{clock}()
    for _ in range(1000):
        step()
    return time.{clock}() - started
print(min(seconds() for _ in range(4)))
"""
_GAMES = """
def step():
    game = sg.Game(seed=0)
    while not game.is_over:
        game.observe(game.to_move)
        game.play(game.legal_actions()[0])
"""
# The same moves again and again, so that choosing them is not in the time.
_BATCH = """
batch, moves = sg.GameBatch(1024), []
for _ in range(100):
    batch.step(actions := batch.masks.argmax(axis=1))
    moves.append(actions)
remaining = []
def step():
    if not remaining:
        batch.reset(seed=0)
        remaining.extend(reversed(moves))
    batch.step(remaining.pop())
"""


class Trick(NamedTuple):
    work: str
    program: str
    file: str  # in engine/jit
    text: str  # of that file, and
    without: str  # what takes its place to leave the trick out
    compiles: bool = False


TRICKS = {
    "routines": Trick(
        "the first move of a `Game`, with nothing compiled",
        _START,
        "compiler.py",
        '_ROUTINE_OPTIONS["pipeline_class"] = shortcuts.RoutineCompiler',
        "pass",
        compiles=True,
    ),
    "loading": Trick("import and a first move", _START, "compiler.py", "shortcuts.LightCache", "KernelCache"),
    "lean": Trick(
        "1,000 games with `Game`",
        _LOOP.format(_GAMES, clock="process_time"),
        "compiler.py",
        "compiled = machine_code(dispatcher, arguments)",
        "compiled = dispatcher",
    ),
    "spinning": Trick(
        "1,000 steps of 1,024 games on every core",
        _LOOP.format(_BATCH, clock="perf_counter"),
        "thread_pool.py",
        "spins = self._may_spin",
        "spins = False",
    ),
}


def _copy_of_the_package(folder: Path, trick: Trick | None) -> Path:
    source = Path(silvergold_env.__file__).parent
    package = shutil.copytree(source, folder / source.name, ignore=shutil.ignore_patterns("__pycache__"))
    if trick is not None:
        path = package / "engine/jit" / trick.file
        if trick.text not in (text := path.read_text("utf-8")):
            sys.exit(f"{trick.file} no longer holds {trick.text!r}")
        path.write_text(text.replace(trick.text, trick.without), "utf-8")
    return folder


def _seconds(trick: Trick, folder: Path) -> float:
    if trick.compiles:
        shutil.rmtree(folder / "cache", ignore_errors=True)
    variables = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache"), "PYTHONDONTWRITEBYTECODE": ""}
    done = subprocess.run([sys.executable, "-c", trick.program], cwd=folder, env=variables, capture_output=True)
    return float(done.stdout or sys.exit(done.stderr.decode()))


def main(names: Annotated[list[str] | None, typer.Argument()] = None, repeats: int = 3) -> None:
    """Each figure is the median of `repeats` runs, after one that compiles. The two copies take turns."""
    print("| trick | work | with it | without it |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as temporary:
        whole = _copy_of_the_package(Path(temporary, "whole"), None)
        for name in names or TRICKS:
            trick = TRICKS[name]
            folders = whole, _copy_of_the_package(Path(temporary, name), trick)
            rounds = [[_seconds(trick, folder) for folder in folders] for _ in range(repeats + (not trick.compiles))]
            medians = (f"{statistics.median(runs[-repeats:]):.3g} s" for runs in zip(*rounds, strict=True))
            print(f"| {name} | {trick.work} | {' | '.join(medians)} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
