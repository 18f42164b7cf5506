"""Write a model again with 16-bit weights, at half the size. It is how a run's model becomes a shipped one.

python tools/halve_model.py runs/ppo-1 small.safetensors
"""

import dataclasses
from pathlib import Path

import numpy as np
import typer

from silvergold_agents.registry import model_of


def main(model: str, out: Path) -> None:
    whole = model_of(model)
    if out.exists():
        raise typer.BadParameter(f"{out} exists already")
    weights = {name: array.astype(np.float16) for name, array in whole.weights.items()}
    dataclasses.replace(whole, weights=weights).save(out)


if __name__ == "__main__":
    typer.run(main)
