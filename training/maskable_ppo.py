"""Stock MaskablePPO with our policy, against `greedy`.

python training/maskable_ppo.py
silvergold arena maskable.safetensors heuristic
"""

from pathlib import Path

import torch
import typer
from sb3_contrib import MaskablePPO

from silvergold_agents.arena import play_match
from silvergold_env.sb3 import SilverGoldVecEnv
from silvergold_training import PlacementPolicy


def main(steps: int = 100_000, games: int = 1000, seed: int = 0, out: Path = Path("maskable.safetensors")) -> None:
    torch.set_num_threads(1)  # the network is so small that more threads only get in each other's way
    envs = SilverGoldVecEnv(64, opponent="greedy")
    model = MaskablePPO(
        PlacementPolicy, envs, n_steps=32, batch_size=256, n_epochs=2, learning_rate=3e-3, gae_lambda=0.8, seed=seed
    )
    model.learn(steps)

    assert isinstance(model.policy, PlacementPolicy)
    model.policy.export(out)  # a model file: unlike model.save(), it holds no pickle and opens without torch
    result = play_match([out, "greedy"], games).agents[0]
    print(f"share against greedy: {result.share:.2f} [{result.low:.2f}, {result.high:.2f}]")


if __name__ == "__main__":
    typer.run(main)
