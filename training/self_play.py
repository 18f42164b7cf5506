"""Masked PPO self-play on `GameBatch`, in plain torch. Copy it and change the loss.

python training/self_play.py
silvergold arena self_play.safetensors heuristic
"""

import dataclasses
from collections import defaultdict
from pathlib import Path

import torch
import typer
from torch import Tensor

import silvergold_env as sg
from silvergold_agents.arena import play_match
from silvergold_agents.network import PlacementNetwork
from silvergold_training import has_target, save_model, seat_advantages


@dataclasses.dataclass(frozen=True)
class Settings:
    players: int = 2
    rules: str = "standard"
    reward: str = "score"  # "outcome" pays for winning alone, and learns more slowly
    reward_scale: float = 1 / 30  # brings returns near 1; use 1 with "outcome"
    games: int = 64  # played at once
    moves: int = 32  # in each game, between updates
    epochs: int = 1
    minibatch: int = 256
    learning_rate: float = 4e-3  # falls to 0 over the run
    gae_lambda: float = 0.8
    clip: float = 0.2
    entropy_weight: float = 0.01
    value_weight: float = 0.5
    max_grad_norm: float = 0.5


@torch.no_grad()
def collect(network: PlacementNetwork, batch: sg.GameBatch, settings: Settings) -> dict[str, Tensor]:
    """The network plays every seat. Returns one row for each move."""
    columns = defaultdict(list)
    for _ in range(settings.moves):
        # torch.tensor copies, as it must: the next step overwrites the batch's arrays.
        observations, masks, seats = map(torch.tensor, (batch.observations, batch.masks, batch.to_move))
        logits, values = network(observations, masks)  # a masked action's logit is hugely negative
        log_policy = logits.log_softmax(dim=1)
        actions = log_policy.exp().multinomial(1)
        batch.step(actions[:, 0].numpy())
        step = {"observations": observations, "masks": masks, "seats": seats, "actions": actions, "values": values}
        step["log_chances"] = log_policy.gather(1, actions)[:, 0]
        step["rewards"], step["done"] = torch.tensor(batch.rewards) * settings.reward_scale, torch.tensor(batch.done)
        step["final_scores"] = torch.tensor(batch.final_scores, dtype=torch.float32)
        for name, value in step.items():
            columns[name].append(value)
    rollout = {name: torch.stack(column) for name, column in columns.items()}
    _, last_values = network(torch.tensor(batch.observations), torch.tensor(batch.masks))
    # The next row belongs to another seat, so ordinary GAE would credit a move with an opponent's reward and value.
    history = rollout["rewards"], rollout["values"], rollout["seats"], rollout["done"]
    advantages = seat_advantages(*history, last_values, batch.to_move, gae_lambda=settings.gae_lambda)
    rollout["advantages"] = torch.from_numpy(advantages)
    rollout["returns"] = rollout["advantages"] + rollout["values"]
    # A seat's last move has nothing to be measured against, unless its game has ended.
    seats = torch.cat([rollout["seats"], torch.tensor(batch.to_move)[None]])
    kept = torch.from_numpy(has_target(seats.numpy(), rollout["done"].numpy()))
    return {name: column[kept] for name, column in rollout.items()}


def loss(network: PlacementNetwork, moves: dict[str, Tensor], settings: Settings) -> Tensor:
    logits, values = network(moves["observations"], moves["masks"])
    log_policy = logits.log_softmax(dim=1)
    ratio = (log_policy.gather(1, moves["actions"])[:, 0] - moves["log_chances"]).exp()
    advantages = (moves["advantages"] - moves["advantages"].mean()) / (moves["advantages"].std() + 1e-8)
    gain = torch.minimum(ratio * advantages, ratio.clamp(1 - settings.clip, 1 + settings.clip) * advantages)
    entropy = -(log_policy.exp() * log_policy).sum(dim=1)
    value_error = (values - moves["returns"]).square()
    return (settings.value_weight * value_error - gain - settings.entropy_weight * entropy).mean()


def main(steps: int = 200_000, games: int = 1000, seed: int = 0, out: Path = Path("self_play.safetensors")) -> None:
    settings = Settings()
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    batch = sg.GameBatch(settings.games, settings.players, settings.rules, settings.reward, seed, illegal_move="raise")
    network = PlacementNetwork(batch.rules)
    optimizer = torch.optim.Adam(network.parameters(), eps=1e-5)
    rollout_size = settings.games * settings.moves
    for played in range(0, steps, rollout_size):
        optimizer.param_groups[0]["lr"] = settings.learning_rate * (1 - played / steps)
        rollout = collect(network, batch, settings)
        for _ in range(settings.epochs):
            for rows in torch.randperm(len(rollout["actions"])).tensor_split(rollout_size // settings.minibatch):
                optimizer.zero_grad()
                loss(network, {name: column[rows] for name, column in rollout.items()}, settings).backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), settings.max_grad_norm)
                optimizer.step()
        if rollout["done"].any():
            print(f"{played + rollout_size} moves: mean score {rollout['final_scores'][rollout['done']].mean():.1f}")

    save_model(network, out, batch.players, batch.rules)
    result = play_match([out, "greedy"], games, batch.players, batch.rules).agents[0]
    print(f"share against greedy: {result.share:.2f} [{result.low:.2f}, {result.high:.2f}]")


if __name__ == "__main__":
    typer.run(main)
