"""The settings that our algorithms share: each plays a rollout of fixed size, and learns from it for some epochs."""

from typing import ClassVar

from pydantic import Field

from silvergold_env.engine.state import MAX_PLAYERS
from silvergold_training.config.config import AlgorithmSettings, Config

MOST_GAMES = 8192  # a checkpoint holds them all as JSON
LEAST_MOVES = MAX_PLAYERS + 1  # a seat needs two turns in a rollout to learn from one
_LEAST_STEPS = 100_000  # a shorter run is over before a second process has made up for its start
_LEAST_MINIBATCH, _LEAST_GAMES = 128, 32  # for each worker; with less, Python's own time is most of a step


class RolloutSettings(AlgorithmSettings):
    largest_rollout: ClassVar[int]  # in moves, which then take about 8 GB

    games: int
    """Played at once."""
    moves: int
    """In each game, for one rollout."""
    minibatch: int
    """Moves in a gradient step, of all workers together."""
    epochs: int = Field(1, ge=1)
    """Passes over each rollout."""
    max_grad_norm: float

    @property
    def minibatches(self) -> int:
        """How many an epoch has."""
        return max(self.games * self.moves // self.minibatch, 1)

    def check(self, config: Config) -> None:
        if self.games < len(config.tables):
            least = len(config.tables)
            raise ValueError(f"{config.algorithm}: games must be at least {least}, one for each kind of game")
        if self.games * self.moves > (most := self.largest_rollout):
            raise ValueError(f"{config.algorithm}: games times moves must be at most {most:,}, which takes about 8 GB")

    def helpful_workers(self, config: Config) -> int:
        if config.steps < _LEAST_STEPS:
            return 1
        return max(min(self.minibatch // _LEAST_MINIBATCH, self.games // _LEAST_GAMES), 1)

    def check_workers(self, config: Config, workers: int) -> None:
        """Refuse so many that one would have no game, or fewer than two moves of a minibatch."""
        if self.games // workers * self.moves < 2 * self.minibatches:
            shared = f"{config.algorithm}.games and {config.algorithm}.minibatch"
            raise ValueError(f"{workers} workers share {shared}, which are too small for so many")
