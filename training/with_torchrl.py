"""Masked PPO self-play, through TorchRL's own PettingZoo wrapper.

pip install torchrl
python training/with_torchrl.py
"""

import numpy as np
import torch
import typer
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.envs import ExplorationType, PettingZooWrapper
from torchrl.modules import MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss

import silvergold_env as sg
from silvergold_agents.arena import play_match
from silvergold_agents.network import PlacementNetwork

PLANES = ("observation", "observation")
GAMES_AN_UPDATE, EPOCHS, MINIBATCH = 8, 2, 128
LONGEST_GAME = 120
POINTS = 52  # brings a game's return near 1


def play_game(env: PettingZooWrapper, actor: ProbabilisticActor) -> TensorDict:
    """The moves of one game, each with all that its own seat went on to earn."""

    def policy(table: TensorDict) -> TensorDict:
        seats = table["seats"]
        move = actor(seats[seats["mask"]])  # "mask" marks the seat to move, and only its action counts
        return table.update({"seats": move.select("action", "action_log_prob", "state_value").expand(len(seats))})

    game = env.rollout(LONGEST_GAME, policy)
    seats = game["seats"]  # (moves, seats)
    seats["value_target"] = game["next", "seats", "reward"].flip(0).cumsum(0).flip(0) / POINTS
    moves = seats[seats["mask"]]
    moves["advantage"] = moves["value_target"] - moves.pop("state_value")
    return moves


class Network(PlacementNetwork):
    def forward(
        self, observations: torch.Tensor, masks: torch.Tensor | None = None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        logits, values = super().forward(observations, masks)
        return logits, values[:, None]  # TorchRL wants a column

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """This makes the network an agent for the arena."""
        with torch.no_grad():
            return self(torch.as_tensor(observations), torch.as_tensor(masks))[0].argmax(dim=1).numpy()


def main(steps: int = 10_000, games: int = 200, seed: int = 0) -> None:
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    game = sg.env(reward="score", illegal_move="raise")
    env = PettingZooWrapper(game, use_mask=True, group_map={"seats": game.possible_agents}, seed=seed)
    network = Network()
    both = TensorDictModule(network, [PLANES, "action_mask"], ["logits", "state_value"])
    actor = ProbabilisticActor(
        both,
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        default_interaction_type=ExplorationType.RANDOM,
        return_log_prob=True,
    )
    ppo = ClipPPOLoss(actor, both, normalize_advantage=True, functional=False)
    optimizer = torch.optim.Adam(network.parameters(), lr=3e-3)
    played = 0
    while played < steps:
        with torch.no_grad():
            moves = torch.cat([play_game(env, actor) for _ in range(GAMES_AN_UPDATE)])
        played += len(moves)
        for _ in range(EPOCHS):
            for rows in torch.randperm(len(moves)).tensor_split(max(1, len(moves) // MINIBATCH)):
                losses = ppo(moves[rows])
                optimizer.zero_grad()
                (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
                optimizer.step()
        print(f"{played} moves")
    result = play_match([network, "greedy"], games, purpose="tuning").agents[0]
    print(f"share against greedy: {result.share:.2f} [{result.low:.2f}, {result.high:.2f}]")


if __name__ == "__main__":
    typer.run(main)
