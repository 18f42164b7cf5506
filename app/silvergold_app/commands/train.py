"""`silvergold train`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from silvergold_env.io import extras, fields

if TYPE_CHECKING:
    from silvergold_training.run.config import Config
    from silvergold_training.run.folder import RunFolder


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
    workers: Annotated[
        str | None, typer.Option(metavar="N", help="Processes to train in.", show_default="as many as help")
    ] = None,
) -> None:
    """Train an agent by self-play, with PPO or Gumbel AlphaZero."""
    extras.require("train", "silvergold train")
    from silvergold_training.run.config import Config, read_assignments
    from silvergold_training.run.folder import RunFolder

    settings = None
    is_lead = "TORCHELASTIC_RUN_ID" not in os.environ or os.environ["RANK"] == "0"
    if is_lead:  # which sends the config to the others
        if resume and config is None:
            settings = RunFolder.choose(out, resume).stored_config()
        else:
            settings = Config.load("default" if config is None else config)
        with fields.within("--set"):
            settings = settings.changed(read_assignments(assignments or []))
        flags = {"steps": steps, "seed": seed, "workers": workers}
        settings = settings.changed({key: value for key, value in flags.items() if value is not None})

    from silvergold_training.launch import launch

    folder = RunFolder(launch(settings, out, resume, overwrite, quiet=False, callback=None, is_a_command=True))
    if settings is not None:
        print(f"Model: {folder.model}\nLearning curve: {folder.curve}\n{_next_commands(settings, folder)}")


def _next_commands(config: "Config", folder: "RunFolder") -> str:
    agent = folder.as_agent(config.network_choice.reference)
    players, rules = config.tables[0]
    table = f" --players {players}" * (players != 2)
    table += f" --rules {rules.preset}" if rules.preset not in (None, "standard") else ""
    return f"Next: silvergold arena {agent} heuristic{table}, or silvergold play --opponent {agent}"
