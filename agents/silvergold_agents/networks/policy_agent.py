"""An agent that plays a network's most likely move."""

from collections.abc import Callable

import numpy as np

from silvergold_agents.interface import likeliest
from silvergold_agents.outcomes import OUTCOMES, add_outcome
from silvergold_agents.search.determinization import determinize_all
from silvergold_agents.search.lookahead import LookaheadAgent, Turn
from silvergold_agents.search.network_rollouts import roll_out
from silvergold_env.engine.jit.compiler import kernel, widened
from silvergold_env.engine.state import GAME
from silvergold_env.game.rules import RulesLike

_PLAYOUTS_FOR_A_CHANCE = 128


@kernel
def _add_outcomes(games: np.ndarray, outcomes: np.ndarray) -> None:
    for index in range(len(games)):
        add_outcome(games[index], widened(0), outcomes[index])


class PolicyAgent(LookaheadAgent):
    """Plays without search. Only `analyse` looks ahead: it plays each move out, with the network in every seat.

    `logits` gives (n, 2049) for observations and masks, minus infinity where a mask forbids.
    """

    def __init__(
        self, logits: Callable[[np.ndarray, np.ndarray], np.ndarray], rules: RulesLike, seed: int | None = 0
    ) -> None:
        super().__init__(rules, seed, _PLAYOUTS_FOR_A_CHANCE)
        self._logits = logits

    def _choose(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return likeliest(self._logits(observations, masks))

    def action_probabilities(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """(n, 2049): the network's policy, which is 0 where a mask forbids. `act` plays the highest."""
        logits = self._logits(*self._read_turns(observations, masks)).astype(np.float64)
        weights = np.exp(logits - logits.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)

    def _rank(self, turn: Turn, top: int) -> np.ndarray:
        likeliest(logits := self._logits(turn.planes[None], turn.mask[None]))
        return turn.shortlist(logits[0, turn.actions], top)

    def _simulate(self, turn: Turn, actions: np.ndarray, first: int, last: int) -> np.ndarray:
        deals = np.zeros(last - first, GAME)
        determinize_all(turn.root, turn.seed, first, deals)
        games, outcomes = np.tile(deals, len(actions)), np.zeros((len(actions), len(deals), OUTCOMES))
        for _ in roll_out(games, actions.repeat(len(deals)), self._rules, self.act, common_random_numbers=False):
            pass
        _add_outcomes(games, outcomes.reshape(-1, OUTCOMES))
        return outcomes.sum(axis=1)
