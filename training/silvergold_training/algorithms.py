"""The one table of algorithms. A new one is a folder with its settings and its trainer, and a row here."""

from typing import NamedTuple


class Algorithm(NamedTuple):
    """Its classes are named and not imported, so that a mistake in a config is reported before torch has loaded."""

    title: str
    settings: str  # an `AlgorithmSettings`. A config has them under the algorithm's name
    trainer: str  # a `Trainer`


ALGORITHMS = {
    "ppo": Algorithm("PPO", "silvergold_training.ppo.settings:PPO", "silvergold_training.ppo.trainer:PPOTrainer"),
    "td": Algorithm("TD learning", "silvergold_training.td.settings:TD", "silvergold_training.td.trainer:TDTrainer"),
    "alphazero": Algorithm(
        "Gumbel AlphaZero",
        "silvergold_training.alphazero.settings:AlphaZero",
        "silvergold_training.alphazero.trainer:AlphaZeroTrainer",
    ),
}
