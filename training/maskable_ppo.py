"""Stock MaskablePPO with one of our policies, against `heuristic`. Add `--features` for the hand-made features.

python training/maskable_ppo.py
silvergold arena maskable.safetensors heuristic
"""

from pathlib import Path

import torch
import typer
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecNormalize

from silvergold_agents.arena import play_match
from silvergold_env.sb3 import SilverGoldVecEnv
from silvergold_training import IslandPolicy, PlacementPolicy


def main(
    steps: int = 300_000,
    games: int = 1000,
    seed: int = 0,
    out: Path = Path("maskable.safetensors"),
    features: bool = False,
) -> None:
    torch.set_num_threads(1)  # the networks are so small that more threads only get in each other's way
    envs = VecNormalize(SilverGoldVecEnv(64, opponent="heuristic", reward="score"), norm_obs=False, gamma=1.0)
    model = MaskablePPO(
        PlacementPolicy if features else IslandPolicy,
        envs,
        learning_rate=2e-3,
        n_steps=32,
        batch_size=256,
        n_epochs=1,
        gamma=1.0,
        gae_lambda=0.7,
        ent_coef=0.03,
        seed=seed,
    )
    model.learn(steps)

    assert isinstance(model.policy, IslandPolicy | PlacementPolicy)
    model.policy.export(out)  # a model file: unlike model.save(), it holds no pickle
    for opponent in ("greedy", "heuristic"):
        result = play_match([out, opponent], games).agents[0]
        print(f"share against {opponent}: {result.share:.2f} [{result.low:.2f}, {result.high:.2f}]")


if __name__ == "__main__":
    typer.run(main)
