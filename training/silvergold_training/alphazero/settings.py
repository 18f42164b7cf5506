"""The section `alphazero` of a config."""

from pydantic import Field

from silvergold_training.config.config import Config
from silvergold_training.config.rollouts import LEAST_MOVES, MOST_GAMES, RolloutSettings


class AlphaZero(RolloutSettings):
    largest_rollout = 2**19

    games: int = Field(128, ge=1, le=MOST_GAMES)
    moves: int = Field(16, ge=LEAST_MOVES, le=256)
    minibatch: int = Field(256, ge=2)
    epochs: int = Field(2, ge=1)
    max_grad_norm: float = Field(1.0, ge=0)
    simulations: int = Field(8, ge=2, le=100_000)
    """For each move."""
    considered: int = Field(8, ge=2, le=256)
    """The most moves, sampled from the policy, that share those simulations."""
    depth: int = Field(1, ge=1, le=128)
    """The mover's turns in a simulation, before the network's value ends it."""
    value_scale: float = Field(0.1, ge=0)
    """How far the search's Q-values move the policy: the paper's c_scale."""
    search_version: int = Field(1, ge=0, le=1)
    """1 normalises the Q-values, as the paper does. Runs that began with raw ones have 0."""
    td_lambda: float = Field(0.5, ge=0, le=1)
    """Of the value's targets. At 1 they are the games' own returns."""
    value_weight: float = Field(10.0, ge=0)
    """Of the value's squared error in the loss."""

    def check(self, config: Config) -> None:
        super().check(config)
        if config.reward.function:
            raise ValueError("alphazero's search pays reward.score and reward.outcome, and takes no reward.function")
