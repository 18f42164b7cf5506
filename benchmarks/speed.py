"""Moves a second beside PettingZoo, OpenSpiel and Pgx, and as a batch grows. Run it on an idle machine.

    python benchmarks/speed.py --plot speed.png

The first run installs the peers from PyPI into `.venv-peers`. docs/performance.md has the method.
"""

import contextlib
import functools
import json
import subprocess
import sys
import tracemalloc
import venv
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import typer

import silvergold_env as sg
import works
from silvergold_env.engine.jit.cores import usable_cores
from timing import Work, aec_loop, rate

HERE = Path(__file__).resolve().parent
SIZES = (1, 10, 100, 1_000, 10_000, 100_000)
AEC, GAME, BATCH, FILLING = "AEC loop", "`Game`", "`GameBatch`", "only filling its arrays"
RANDOM, GREEDY = (f"vector view against `{name}`, `copy=False`" for name in ("random", "greedy"))
ONE_THREAD = ", one thread"
COMPARED = (
    (AEC, "PettingZoo Connect Four"),
    (GAME, "OpenSpiel Othello"),
    (BATCH, "Pgx Othello"),
    (BATCH, "Pgx Connect Four"),
    (BATCH, FILLING),
    (RANDOM, BATCH),
    (GREEDY, BATCH),
)

Measure = tuple[float, Callable[[float], float]]  # bytes a move, and the rate over so many seconds


def _peers_python() -> Path:
    folder, wanted = HERE.parent / ".venv-peers", (HERE / "peers.txt").read_bytes()
    python, installed = folder / ("Scripts" if sys.platform == "win32" else "bin") / "python", folder / "peers.txt"
    if not installed.exists() or installed.read_bytes() != wanted:
        print(f"Installing the peers into {folder.name}; that takes a minute.", file=sys.stderr)
        venv.create(folder, with_pip=True, symlinks=sys.platform != "win32")
        subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", HERE / "peers.txt"], check=True)
        installed.write_bytes(wanted)
    return python


@contextlib.contextmanager
def _peers() -> Iterator[dict[str, Measure]]:
    command = [_peers_python(), HERE / "peers.py"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        answers = (line for line in process.stdout if line[0] in "{0123456789")  # pygame prints a greeting

        def answer() -> str:
            return next(answers, None) or sys.exit("the peers' process has ended; its error is above")

        def ask(name: str, seconds: float) -> float:
            print(json.dumps([name, seconds]), file=process.stdin, flush=True)
            return float(answer())

        yield {name: (size, functools.partial(ask, name)) for name, size in json.loads(answer()).items()}


def _ours(work: Work) -> Measure:
    return work.bytes_a_move, functools.partial(rate, work)


def _interleaved(measures: dict[str, Measure], repeats: int, seconds: float) -> dict[str, np.ndarray]:
    """Each repeat gives every work a turn, so that a busy spell of the machine slows them all. The first compiles."""
    rounds = [[measure(seconds) for _, measure in measures.values()] for _ in range(1 + repeats)]
    return dict(zip(measures, np.array(rounds[1:]).T, strict=True))


def _short(number: float) -> str:
    return f"{number / 1e6:.2f} M" if number >= 1e6 else f"{number / 1e3:.3g} k"


def compare(peers: dict[str, Measure], repeats: int, seconds: float) -> dict[str, tuple[float, np.ndarray]]:
    cores = usable_cores()
    ours = {
        AEC: aec_loop(sg.env()),
        GAME: works.game_loop(),
        BATCH + ONE_THREAD: works.game_batch(1),
        BATCH: works.game_batch(cores),
        BATCH + ", with 2 ms between steps": works.game_batch(cores, pause=0.002),
        FILLING + ONE_THREAD: works.filling(1),
        FILLING: works.filling(cores),
        RANDOM: works.vector_view("random"),
        GREEDY: works.vector_view("greedy"),
        GREEDY.replace("False", "True"): works.vector_view("greedy", copy=True),
    }
    ours |= {f"`afterstates` of {games:,} games{ONE_THREAD}": works.afterstates(games) for games in (64, works.GAMES)}
    ours[f"afterstates valued by `td-v0`{ONE_THREAD}"] = works.compiled_values("td-v0")
    measures = {name: _ours(work) for name, work in ours.items()} | peers
    rates = _interleaved(measures, repeats, seconds)
    print("| work | moves a second | slowest to fastest | bytes a move |\n|---|---|---|---|")
    for name, each in rates.items():
        spread = f"{_short(each.min())} to {_short(each.max())}"
        print(f"| {name} | {_short(np.median(each))} | {spread} | {measures[name][0]:,.0f} |")
    print("\n| work | against | ratio | quartiles of the repeats |\n|---|---|---|---|")
    for name, other in COMPARED:
        if other in rates:
            ratio = np.median(rates[name]) / np.median(rates[other])
            low, high = np.quantile(rates[name] / rates[other], [0.25, 0.75])
            print(f"| {name} | {other} | {ratio:.2f} | {low:.2f} to {high:.2f} |")
    return {name: (measures[name][0], each) for name, each in rates.items()}


def _bytes_of_a_batch(games: int) -> int:
    tracemalloc.start()
    batch = sg.GameBatch(games)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    del batch
    return held


def grow(sizes: list[int], repeats: int, seconds: float) -> dict[str, dict[int, float]]:
    threads = {"one thread": 1, f"up to {usable_cores()} threads": usable_cores()}
    measures = {f"{label} {size}": _ours(works.game_batch(threads[label], size)) for size in sizes for label in threads}
    rates = _interleaved(measures, repeats, seconds)
    medians = {label: {size: float(np.median(rates[f"{label} {size}"])) for size in sizes} for label in threads}
    print(f"\n| games | {' | '.join(threads)} | bytes a game |\n|---|---|---|---|")
    for size in sizes:
        cells = " | ".join(_short(medians[label][size]) for label in threads)
        print(f"| {size:,} | {cells} | {_bytes_of_a_batch(size) / size:,.0f} |")
    return medians


def main(
    repeats: int = 101, seconds: float = 0.1, largest: int = SIZES[-1], peers: bool = True, plot: Path | None = None
) -> None:
    with contextlib.ExitStack() as stack:
        theirs = stack.enter_context(_peers()) if peers else {}
        compared = compare(theirs, repeats, seconds)
    grown = grow([size for size in SIZES if size <= largest], repeats, seconds)
    if plot is not None:
        from speed_plot import draw

        groups = {"PettingZoo's loop": [AEC], "one game": [GAME], f"{works.GAMES:,} games": [BATCH]}
        for names in groups.values():
            names += [other for name, other in COMPARED if name == names[0] and other in theirs]
        draw({title: {name: compared[name] for name in names} for title, names in groups.items()}, grown, plot)


if __name__ == "__main__":
    typer.run(main)
