"""Masked DQN against a random player, through Tianshou's own PettingZoo wrapper.

pip install tianshou
python training/with_tianshou.py
"""

import logging
from typing import Any

import numpy as np
import torch
import typer
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.algorithm.random import MARLRandomDiscreteMaskedOffPolicyAlgorithm
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.trainer import OffPolicyTrainerParams

import silvergold_env as sg
from silvergold_agents.arena import play_match
from silvergold_agents.network import PlacementNetwork

GAMES = 8
POINTS = 10  # a Q value is in points of score, and the network's outputs are near 1


class QNetwork(torch.nn.Module):
    """Our network with a duelling head: a position's value, plus what each move adds to it."""

    def __init__(self) -> None:
        super().__init__()
        self.network = PlacementNetwork()

    def forward(self, planes: np.ndarray, **unused: Any) -> tuple[torch.Tensor, None]:
        logits, values = self.network(torch.as_tensor(planes))  # without masks, it finds the legal moves itself
        return POINTS * (values[:, None] + logits - logits.amax(dim=1, keepdim=True)), None

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """This makes the network an agent for the arena."""
        with torch.no_grad():
            return self(observations)[0].argmax(dim=1).numpy()


def make_env() -> PettingZooEnv:
    return PettingZooEnv(sg.env(reward="score", illegal_move="raise"))


def main(steps: int = 10_000, games: int = 200, seed: int = 0) -> None:
    np.random.seed(seed)  # noqa: NPY002 (Tianshou explores with the global generator)
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    logging.getLogger("tianshou.data.stats").setLevel(logging.ERROR)  # it remarks on every two-player return
    env, envs = make_env(), DummyVectorEnv([make_env] * GAMES)
    envs.seed(seed)
    network = QNetwork()
    policy = DiscreteQLearningPolicy(model=network, action_space=env.action_space, eps_training=0.05)
    # The observation after our move is the opponent's. An even number of steps on, it is ours again.
    learner = DQN(
        policy=policy, optim=AdamOptimizerFactory(lr=3e-3), gamma=1, n_step_return_horizon=12, target_update_freq=10
    )
    opponent = MARLRandomDiscreteMaskedOffPolicyAlgorithm(env.action_space)
    table = MultiAgentOffPolicyAlgorithm(algorithms=[learner, opponent], env=env)
    collector: Collector = Collector(table, envs, VectorReplayBuffer(20_000, GAMES), exploration_noise=True)
    table.run_training(
        OffPolicyTrainerParams(
            training_collector=collector,
            max_epochs=1,
            epoch_num_steps=steps,
            collection_step_num_env_steps=8 * GAMES,
            update_step_num_gradient_steps_per_sample=1 / 16,
            batch_size=128,
            multi_agent_return_reduction=lambda returns: returns[:, 0],
        )
    )
    result = play_match([network, "greedy"], games, purpose="tuning").agents[0]
    print(f"share against greedy: {result.share:.2f} [{result.low:.2f}, {result.high:.2f}]")


if __name__ == "__main__":
    typer.run(main)
