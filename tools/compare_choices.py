"""What each choice in the default config is worth: short runs that each change one thing, as a Markdown table.

    python tools/compare_choices.py

Every run has the same steps, and then plays the heuristic on the same tuning deals. Finished runs are kept.
"""

from pathlib import Path
from typing import Any

import numpy as np
import typer

from silvergold_agents.arena import mean_interval, play_match, share_interval, shares
from silvergold_training import Config, train

CHOICES: dict[str, dict[str, Any]] = {
    "the default": {},
    "the default, another seed": {"seed": 1},
    "symmetries: patterns not shared": {"network.patterns": "plain"},
    "inputs: no patterns": {"network.patterns": "none"},
    "inputs: no counts of what cards could cover": {"network.coverage": False},
    "inputs: no details": {"network.details": False},
    "trunk: one 3x3 layer": {"network.trunk_layers": 1},
    "opponent: a pool of past selves": {"opponent": "pool", "pool.every": 30_000},
    "reward: the score alone": {"reward.outcome": 0},
    "reward: the outcome alone": {"reward.score": 0},
    "schedule: constant": {"ppo.schedule": "constant"},
    "advantages: all of the luck": {"ppo.luck": 1},
    "no pruning": {"ppo.prune": 0},
}


def main(steps: int = 160_000, games: int = 4000, out: Path = Path("runs/choices")) -> None:
    print("| change | setting | share against `heuristic` | difference |\n|---|---|---|---|")
    default = None
    for number, (name, changes) in enumerate(CHOICES.items()):
        config = Config.load("default").changed({"steps": steps, "evaluation.opponents": [], **changes})
        folder = out / str(number)
        run = train(config, folder, resume=(folder / "config.yaml").exists(), quiet=True)
        won = shares(play_match([run, "heuristic"], games, purpose="tuning").tables[0].scores)[..., 0]
        default = won if default is None else default
        share, difference = share_interval(won), mean_interval(np.subtract(won, default))
        setting = ", ".join(f"`{key}={str(value).lower()}`" for key, value in changes.items())
        worth = f"{difference.value:+.3f} ± {difference.high - difference.value:.3f}" if changes else ""
        print(f"| {name} | {setting} | {share.value:.3f} [{share.low:.3f}, {share.high:.3f}] | {worth} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
