"""`silvergold train`."""

import contextlib
import os
from pathlib import Path
from typing import Annotated, Any

import typer

from silvergold_env.io import extras, fields

Steps = Annotated[str | None, typer.Option(metavar="N", help="Moves by the learner in all, such as 5e6.")]
Seed = Annotated[str | None, typer.Option(metavar="S", help="The same seed gives the same run.")]
Workers = Annotated[
    str | None, typer.Option(metavar="N", help="Processes to train in.", show_default="as many as help")
]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting, such as players=3 or ppo.learning_rate=1e-3."),
]


def changes_of(assignments: Assignments, steps: Steps, seed: Seed, workers: Workers) -> dict[str, Any]:
    from silvergold_training.config.assignments import read_assignments

    flags = {"steps": steps, "seed": seed, "workers": workers}
    return read_assignments(assignments or []) | {key: flag for key, flag in flags.items() if flag is not None}


def train(
    config: Annotated[
        str | None, typer.Argument(help="A YAML file, or the name of a shipped config.", show_default="default")
    ] = None,
    steps: Steps = None,
    seed: Seed = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The run's folder.", show_default="runs/ALGORITHM-N")
    ] = None,
    resume: Annotated[
        bool,
        typer.Option("--resume", help="Go on with the run in --out, or the newest in runs. More --steps extend it."),
    ] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the run in --out.")] = False,
    assignments: Assignments = None,
    workers: Workers = None,
) -> None:
    """Train an agent by self-play, or against other agents."""
    extras.require("train", "silvergold train")
    from silvergold_training.config.config import Config
    from silvergold_training.run.folder import RunFolder

    settings = None
    if "TORCHELASTIC_RUN_ID" not in os.environ or os.environ["RANK"] == "0":  # the lead sends it to the others
        if resume and config is None:
            settings = RunFolder.choose(out, resume).stored_config()
        else:
            settings = Config.load("default" if config is None else config)
        with fields.within("--set") if assignments else contextlib.nullcontext():
            settings = settings.changed(changes_of(assignments, steps, seed, workers))

    from silvergold_training.launch import launch

    folder = RunFolder(launch(settings, out, resume, overwrite, quiet=False, callback=None, is_a_command=True))
    if settings is not None:
        print(f"Model: {folder.model}\nLearning curve: {folder.curve}\n{folder.next_commands()}")
