"""The yardstick, which plays the best move by `features.heuristic_v0`, and its weaker twin."""

import numpy as np

from silvergold_agents.features.heuristic_v0 import FEATURES, evaluate_moves, weights_for
from silvergold_agents.features.move_list import (
    NO_ACTION,
    best_move,
    checked,
    read_turn,
    workspace,
)
from silvergold_agents.interface import read_turns
from silvergold_env.engine.jit.compiler import kernel
from silvergold_env.game.lookup_tables import card_table
from silvergold_env.game.rules import Rules, RulesLike
from silvergold_env.game.seeds import read_seed

_CASUAL_DOUBT = 0.45
_SCORE, _DEAD_POINTS, _DEAD_GOALS, _ISOLATED_CELLS, _HAND_CARD_SPENT, _HAND_CELLS_SPENT = map(
    FEATURES.index, ("score", "dead_points", "dead_goals", "isolated_cells", "hand_card_spent", "hand_cells_spent")
)


@kernel
def _pick_best(
    observations: np.ndarray,
    masks: np.ndarray,
    cards: np.ndarray,
    weights: np.ndarray,
    work: tuple,
    actions: np.ndarray,
) -> None:
    game, moves = work[0][0], work[1][0]
    for index in range(len(masks)):
        read_turn(observations[index], masks[index], cards[0], game, moves)
        evaluate_moves(game, cards[0], weights[index], moves)
        actions[index] = moves.action[best_move(moves)] if moves.count else NO_ACTION


class HeuristicAgent:
    """Plays the move after which its position is worth most."""

    def __init__(self, players: int = 2, rules: RulesLike = "standard", seed: int | None = 0) -> None:
        self._rules = Rules.load(rules)
        self._weights = weights_for(self._rules)

    def _weights_in(self, games: int) -> np.ndarray:
        return np.tile(self._weights, (games, 1))

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        observations, masks = read_turns(observations, masks)
        actions = np.empty(len(masks), np.int64)
        _pick_best(observations, masks, card_table(self._rules), self._weights_in(len(masks)), workspace(), actions)
        return checked(actions)


class CasualAgent(HeuristicAgent):
    """The heuristic with a wandering mind: on each turn it overlooks some features, as a person might."""

    def __init__(self, players: int = 2, rules: RulesLike = "standard", seed: int | None = 0) -> None:
        super().__init__(players, rules)
        self._rng = np.random.default_rng(read_seed(seed))

    def _weights_in(self, games: int) -> np.ndarray:
        noticed = self._rng.random((games, len(FEATURES))) >= _CASUAL_DOUBT
        noticed[:, _SCORE] = True
        noticed[:, _DEAD_GOALS] = noticed[:, _ISOLATED_CELLS] = noticed[:, _DEAD_POINTS]
        noticed[:, _HAND_CELLS_SPENT] = noticed[:, _HAND_CARD_SPENT]
        return self._weights * noticed
