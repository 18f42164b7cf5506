"""Whether memory stays flat: the resident size of a process that steps a batch, and of one that trains."""

import contextlib
import subprocess
import sys
import tempfile
import time

import numpy as np
import psutil
import typer

QUARTERS = 4
_STEPPING = """
import silvergold_agents, silvergold_env as sg
batch, agent = sg.GameBatch(1024), silvergold_agents.load("random")
for _ in range({} // len(batch)):
    batch.step(agent.act(batch.observations, batch.masks))
"""


def sizes_of(*arguments: str) -> list[int]:
    """A Python process's resident bytes and its workers', twenty times a second. Shared libraries count in each."""
    sizes = []
    with psutil.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                sizes.append(sum(each.memory_info().rss for each in (process, *process.children())))
            time.sleep(0.05)
    if process.returncode:
        sys.exit(process.returncode)
    return sizes


def _row(name: str, sizes: list[int]) -> str:
    return f"| {name} | {' | '.join(f'{part.max() / 1e6:,.0f} MB' for part in np.array_split(sizes, QUARTERS))} |"


def main(moves: int = 100_000_000, steps: int = 200_000) -> None:
    """Prints the largest size in each quarter of the time. Compiling takes memory too, so a short run goes first."""
    print("| process | first quarter | second | third | last |\n|---|---|---|---|---|")
    sizes = [sizes_of("-c", _STEPPING.format(count)) for count in (1024, moves)][-1]
    print(_row(f"`GameBatch` of 1,024 games, {moves:,} moves", sizes), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        train = "-m", "silvergold_app", "train", "--out", folder, "--overwrite", "--steps"
        sizes_of(*train, "1")
        for options in ([], ["--set=ppo.games=8192", "--set=ppo.moves=5"], ["planes"]):
            name = " ".join(["silvergold train", *options])
            print(_row(f"`{name}`, {steps:,} steps", sizes_of(*train, str(steps), *options)), flush=True)


if __name__ == "__main__":
    typer.run(main)
