"""The section `td` of a config."""

from pydantic import Field

from silvergold_agents.model_file import Objective
from silvergold_training.config.config import Config
from silvergold_training.config.rollouts import LEAST_MOVES, MOST_GAMES, RolloutSettings
from silvergold_training.config.sections import Reward

MOST_ALTERNATIVES = 7


class TD(RolloutSettings):
    network_kinds = "n-tuple", "afterstate-policy"
    largest_rollout = 2**21

    games: int = Field(256, ge=1, le=MOST_GAMES)
    moves: int = Field(16, ge=LEAST_MOVES)
    minibatch: int = Field(1024, ge=2)
    max_grad_norm: float = Field(1.0, ge=0)
    td_lambda: float = Field(0.4, ge=0, le=1)
    """At 0 a move learns the value of its seat's next move, and at 1 the game's result."""
    candidates: int = Field(8, ge=2, le=256)
    """How many of the shortlist's best moves the network values in a turn."""
    alternatives: int = Field(2, ge=0, le=MOST_ALTERNATIVES)
    """Moves that were not played, and learn how they differ from the one that was."""
    deals: int = Field(1, ge=1, le=256)
    """On which that difference is measured."""

    def unused(self, config: Config) -> dict[str, str]:
        unused = {"reward": "TD learning predicts the chance of winning, the margin and the score themselves"}
        if config.network.reference:
            reason = "a network of your own values every legal move, and learns only from the one that it plays"
            return unused | dict.fromkeys(("td.candidates", "td.alternatives", "td.deals"), reason)
        return unused | ({} if self.alternatives else {"td.deals": "td.alternatives is 0"})

    def objective(self, config: Config) -> Objective:
        """A value network gives its Q-values in the default rewards."""
        return Objective(Reward().score, Reward().outcome)
