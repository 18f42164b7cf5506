"""Perfect solo play, by the exact solver."""

import numpy as np

from silvergold_agents.interface import refuse_empty_masks
from silvergold_agents.solver.values import DEFAULT_MAX_STATES, action_values, read_max_states
from silvergold_env import Game, Rules
from silvergold_env.game.rules import RulesLike
from silvergold_env.game.turn_reader import read_turns


class OptimalAgent:
    """Plays the allowed move with the highest expected final score.

    Args:
        players: Must be 1.
        rules: The rules of the games that it is asked about.
        seed: Not used, since the agent leaves nothing to chance.
        max_states: As for `action_values`. `act` raises `TooManyStatesError` for a position that needs more.
    """

    def __init__(
        self,
        players: int = 1,
        rules: RulesLike = "standard",
        seed: int | None = 0,
        max_states: int = DEFAULT_MAX_STATES,
    ) -> None:
        if players != 1:
            raise ValueError(f"the agent optimal plays solo games only, so players must be 1, not {players}")
        self._rules, self._max_states = Rules.load(rules), read_max_states(max_states)

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        observations, masks = read_turns(observations, masks, self._rules)
        refuse_empty_masks(masks.any(axis=1))
        return np.array(list(map(self._best_action, observations, masks)), np.int64)

    def _best_action(self, observation: np.ndarray, mask: np.ndarray) -> int:
        game, allowed = Game.from_observation(observation, self._rules), np.flatnonzero(mask)
        if not game.action_mask()[allowed].all():
            raise ValueError("the mask allows a move that is illegal in this observation under the agent's rules")
        return allowed[action_values(game, self._max_states)[allowed].argmax()]
