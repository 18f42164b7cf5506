"""The trainer of each `algorithm` that a config may name."""

from silvergold_training.alphazero.trainer import AlphaZeroTrainer
from silvergold_training.ppo.trainer import PPOTrainer
from silvergold_training.run.config import Config
from silvergold_training.run.trainer import Trainer
from silvergold_training.run.workers import Workers


def trainer_of(config: Config, workers: Workers) -> Trainer:
    return (AlphaZeroTrainer if config.algorithm == "alphazero" else PPOTrainer)(config, workers)
