"""`silvergold train`."""

from pathlib import Path
from typing import Annotated

import typer

from silvergold_env.io import extras, fields


def train(
    config: Annotated[
        str | None, typer.Argument(help="A YAML file, or the name of a shipped config.", show_default="default")
    ] = None,
    steps: Annotated[str | None, typer.Option(metavar="N", help="Moves by the learner, such as 5e6.")] = None,
    seed: Annotated[str | None, typer.Option(metavar="S", help="The same seed gives the same run.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The run's folder.", show_default="runs/ppo-N")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the run in --out, or the newest in runs.")
    ] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the run in --out.")] = False,
    assignments: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="Change a setting, such as players=3 or ppo.learning_rate=1e-3."
        ),
    ] = None,
) -> None:
    """Train an agent with PPO self-play."""
    extras.require("train", "silvergold train")
    import silvergold_training
    from silvergold_training.run.config import Config, read_assignments
    from silvergold_training.run.folder import RunFolder

    if resume and config is None:
        settings = RunFolder.choose(out, resume).stored_config()
    else:
        settings = Config.load("default" if config is None else config)
    with fields.within("--set"):
        settings = settings.changed(read_assignments(assignments or []))
    settings = settings.changed({key: value for key, value in (("steps", steps), ("seed", seed)) if value is not None})
    folder = RunFolder(silvergold_training.train(settings, out, resume=resume, overwrite=overwrite))
    print(f"Model: {folder.model}\nLearning curve: {folder.curve}")
    print(f"Next: silvergold arena {folder.quoted} heuristic, or silvergold play --opponent {folder.quoted}")
