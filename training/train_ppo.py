"""What `silvergold train` does, as a script to read and copy.

python training/train_ppo.py --steps 500000
"""

from pathlib import Path

import typer

from silvergold_agents.arena import play_match
from silvergold_training import Config, train


def main(steps: int | None = None, games: int = 2000, seed: int = 0, out: Path | None = None) -> None:
    # Start from a shipped config, and change any of its settings.
    config = Config.load("default")
    config = config.changed({"players": 2, "rules": "standard", "steps": steps or config.steps, "seed": seed})

    # The folder gets the model, a checkpoint, metrics, TensorBoard logs and a learning curve.
    run = train(config, out=out)

    # A run folder is an agent's name. The arena plays deals that training never saw.
    for opponent in ("greedy", "heuristic"):
        result = play_match([run, opponent], games).agents[0]
        print(f"share against {opponent}: {result.share:.2f} [{result.low:.2f}, {result.high:.2f}]")


if __name__ == "__main__":
    typer.run(main)
