"""The shipped algorithms. Each is a function `(trial, **settings)` that returns its final agent.

`device` is where the network learns, as in a training config: cpu, cuda or mps. The games stay on the CPU.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper

from silvergold_agents import Agent
from silvergold_agents.networks.scoring import Logits
from silvergold_agents.players.policy import PolicyAgent
from silvergold_training.benchmark.dqn import DoubleDQN, PlacementQPolicy
from silvergold_training.benchmark.trial import Trial
from silvergold_training.ppo.trainer import PPOTrainer
from silvergold_training.run.config import Config
from silvergold_training.run.learner import choose_device
from silvergold_training.sb3.policies import PlacementPolicy

GAMES = 64  # played at once
POINT = 1 / 30  # what a point of score is worth, so that returns are about as large as outcomes
_PPO_MOVES, _A2C_MOVES = 32, 4  # in each game, between two updates
_DQN_MOVES = 2  # so that a transition is used twice on average, as in PPO


class _ScaledRewards(VecEnvWrapper):
    def reset(self) -> Any:
        return self.venv.reset()

    def step_wait(self) -> Any:
        observations, rewards, done, infos = self.venv.step_wait()
        return observations, rewards * POINT, done, infos


class StockAgent:
    def __init__(self, model: MaskablePPO) -> None:
        self._model = model

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return self._model.predict(observations, action_masks=masks, deterministic=True)[0]


class _SelfMaskingPolicy(PlacementPolicy):
    """Stock A2C passes no masks, and our policy then works them out from the observation."""

    def __init__(self, *arguments: Any, use_sde: bool, **options: Any) -> None:
        super().__init__(*arguments, **options)


def _env(trial: Trial) -> VecEnv:
    env = trial.env(GAMES)
    return _ScaledRewards(env) if trial.task.reward == "score" else env


def _falling(rate: float, rollout_share: float) -> Callable[[float], float]:
    """A rate in proportion to the budget that was left when the rollout began.

    Stable-Baselines3 passes what is left at the rollout's end, which for the last one is nothing.
    """
    return lambda remaining: rate * min(remaining + rollout_share, 1.0)


def _common(trial: Trial, learning_rate: float, moves: int, device: str) -> dict[str, Any]:
    return {
        "learning_rate": _falling(learning_rate, GAMES * moves / trial.steps),
        "gamma": 1.0,
        "seed": trial.seed,
        "device": choose_device(Config(device=device)),
    }


def _train(trial: Trial, model: BaseAlgorithm, agent: Agent) -> Agent:
    model.set_logger(Logger(None, []))
    trial.watch(agent)
    model.learn(trial.steps)
    return agent


def _likeliest(trial: Trial, network: Any) -> Agent:
    return PolicyAgent(Logits(network), trial.task.test_rules)


def _masked_ppo(
    policy: Any, trial: Trial, learning_rate: float, gae_lambda: float, epochs: int, entropy: float, device: str
) -> MaskablePPO:
    return MaskablePPO(
        policy,
        _env(trial),
        n_steps=_PPO_MOVES,
        batch_size=256,
        n_epochs=epochs,
        gae_lambda=gae_lambda,
        ent_coef=entropy,
        policy_kwargs={"rules": trial.task.rules} if policy is PlacementPolicy else None,
        **_common(trial, learning_rate, _PPO_MOVES, device),
    )


def ppo(
    trial: Trial,
    learning_rate: float = 1e-2,
    gae_lambda: float = 0.8,
    epochs: int = 2,
    entropy: float = 0.01,
    device: str = "cpu",
) -> Agent:
    """Stock `MaskablePPO` with the placement head; in self-play, the trainer's PPO with plain advantages."""
    if trial.task.is_self_play:
        settings = {"learning_rate": learning_rate, "gae_lambda": gae_lambda, "epochs": epochs, "entropy": entropy}
        return _self_play_ppo(trial, settings, device)
    model = _masked_ppo(PlacementPolicy, trial, learning_rate, gae_lambda, epochs, entropy, device)
    return _train(trial, model, _likeliest(trial, model.policy.network))


def _self_play_ppo(trial: Trial, settings: dict[str, Any], device: str) -> Agent:
    task, plain = trial.task, {"games": GAMES, "moves": _PPO_MOVES, "luck": 1, "prune": 0, "value_weight": 0.5}
    game = {"players": task.players, "rules": task.rules, "steps": trial.steps, "seed": trial.seed, "device": device}
    reward = {"score": POINT * (task.reward == "score"), "outcome": float(task.reward == "outcome")}
    trainer = PPOTrainer(Config.from_dict({**game, "reward": reward, "ppo": plain | settings}))
    agent = trainer.learner.agent(task.test_rules)
    trial.watch(agent)
    while trainer.steps < trial.steps:
        trainer.iterate()
        trial.count(trainer.steps - trial.used)
    return agent


def mlp_ppo(
    trial: Trial,
    learning_rate: float = 3e-4,
    gae_lambda: float = 0.8,
    epochs: int = 2,
    entropy: float = 0.01,
    device: str = "cpu",
) -> Agent:
    """Stock `MaskablePPO` with its own `MlpPolicy` on the flattened planes."""
    model = _masked_ppo("MlpPolicy", trial, learning_rate, gae_lambda, epochs, entropy, device)
    return _train(trial, model, StockAgent(model))


def a2c(
    trial: Trial, learning_rate: float = 3e-3, gae_lambda: float = 0.8, entropy: float = 0.01, device: str = "cpu"
) -> Agent:
    """Stock `A2C` with the placement head: one RMSprop step for each short rollout."""
    model = A2C(
        _SelfMaskingPolicy,  # type: ignore[arg-type]
        _env(trial),
        n_steps=_A2C_MOVES,
        gae_lambda=gae_lambda,
        ent_coef=entropy,
        normalize_advantage=True,
        policy_kwargs={"rules": trial.task.rules},
        **_common(trial, learning_rate, _A2C_MOVES, device),
    )
    return _train(trial, model, _likeliest(trial, model.policy.network))


def dqn(
    trial: Trial, learning_rate: float = 1e-2, n_steps: int = 3, target_every: int = 2048, device: str = "cpu"
) -> Agent:
    """Double DQN whose action values come from the placement head."""
    model = DoubleDQN(
        PlacementQPolicy,
        _env(trial),
        buffer_size=min(trial.steps, 2**16),
        learning_starts=min(trial.steps // 4, 2048),
        batch_size=256,
        train_freq=_DQN_MOVES,
        n_steps=n_steps,
        target_update_interval=target_every,
        exploration_fraction=0.1,
        exploration_final_eps=0.02,
        policy_kwargs={"rules": trial.task.rules, "optimizer_kwargs": {"betas": (0.9, 0.99), "fused": True}},
        **_common(trial, learning_rate, _DQN_MOVES, device),
    )
    return _train(trial, model, _likeliest(trial, model.q_net.network))
