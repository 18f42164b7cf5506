"""Learn to imitate the moves in a Minari dataset, from the planes alone.

silvergold dataset heuristic --games 2000 --name silvergold/heuristic-v0
python training/behaviour_cloning.py silvergold/heuristic-v0
"""

from pathlib import Path

import minari
import numpy as np
import torch
import typer
from torch.nn import functional

from silvergold_agents.arena import play_match
from silvergold_agents.network import IslandNetwork
from silvergold_training import save_model

MINIBATCH = 128


def main(
    dataset: str, epochs: int = 3, games: int = 1000, seed: int = 0, out: Path = Path("clone.safetensors")
) -> None:
    torch.manual_seed(seed)
    stored = minari.load_dataset(dataset)
    players, rules = (stored.env_spec.kwargs[key] for key in ("players", "rules"))
    # An episode has one more observation than it has actions.
    episodes = [
        (each.observations["observation"][:-1], each.observations["action_mask"][:-1], each.actions) for each in stored
    ]
    observations, masks, actions = (torch.from_numpy(np.concatenate(column)) for column in zip(*episodes, strict=True))

    network = IslandNetwork(players, rules)
    optimiser = torch.optim.Adam(network.parameters(), 3e-3)
    batches = torch.cat([torch.randperm(len(actions)) for _ in range(epochs)]).split(MINIBATCH)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, len(batches))
    for rows in batches:
        logits, _ = network(observations[rows], masks[rows])
        optimiser.zero_grad()
        functional.cross_entropy(logits, actions[rows]).backward()
        optimiser.step()
        schedule.step()

    save_model(network, out, players)
    result = play_match([out, "greedy"], games, players, rules).agents[0]
    print(f"share against greedy: {result.share:.2f} [{result.low:.2f}, {result.high:.2f}]")


if __name__ == "__main__":
    typer.run(main)
