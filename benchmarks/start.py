"""Seconds from starting Python to a first result: with nothing compiled, and once compiled."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

import typer

_GAME = "import silvergold_env as sg; game = sg.Game(); game.observe(0); game.play(game.legal_actions()[0])"
_BATCH = "import silvergold_env as sg; batch = sg.GameBatch(1024); batch.step(batch.masks.argmax(1))"
_VIEW = """
import gymnasium, silvergold_env
envs = gymnasium.make_vec("SilverGold-v0", 1024)
_, infos = envs.reset()
for _ in range(30):
    infos = envs.step(infos["action_mask"].argmax(1))[-1]
"""
_AGENT = """
import silvergold_agents, silvergold_env as sg
game = sg.Game()
game.play(silvergold_agents.load("{}").act(game.observe(0)[None], game.action_mask()[None])[0])
"""
_TRAINING = """
import silvergold_training, tempfile
with tempfile.TemporaryDirectory() as folder:
    silvergold_training.train({"steps": 1}, folder, quiet=True)
"""
PROGRAMS = {
    "import, and a first move of a `Game`": _GAME,
    "a step of a `GameBatch`": _BATCH,
    "a game in the vector view against `greedy`": _VIEW,
    **{f"a move by `{name}`": _AGENT.format(name) for name in ("ppo-v0", "master-v0", "ppo-v1", "master-v1")},
    "one rollout of training, with two evaluations": _TRAINING,
}


def seconds_for(program: str, cache: str) -> float:
    command, variables = (
        [sys.executable, "-c", f"{program}\nprint(flush=True)"],
        os.environ | {"NUMBA_CACHE_DIR": cache},
    )
    variables.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    started = time.perf_counter()
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        finished, seconds = process.stdout.readline(), time.perf_counter() - started
        if not finished:
            sys.exit(process.communicate()[1])
    return seconds


def main(compilations: int = 3, starts: int = 3) -> None:
    """Each figure is a median. There are `starts` after each of the `compilations`."""
    first: dict[str, list[float]] = {name: [] for name in PROGRAMS}
    later: dict[str, list[float]] = {name: [] for name in PROGRAMS}
    for _ in range(compilations):
        for name, program in PROGRAMS.items():
            with tempfile.TemporaryDirectory() as cache:
                first[name].append(seconds_for(program, cache))
                later[name] += [seconds_for(program, cache) for _ in range(starts)]
    print("| until | the first time | once compiled |\n|---|---|---|")
    for name in PROGRAMS:
        print(f"| {name} | {statistics.median(first[name]):.1f} s | {statistics.median(later[name]):.2f} s |")


if __name__ == "__main__":
    typer.run(main)
