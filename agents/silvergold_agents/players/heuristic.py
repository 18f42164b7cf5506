"""The yardstick, which plays the best move by `moves.heuristic_v0`, and its weaker twin."""

import numpy as np

from silvergold_agents.moves.heuristic_v0 import FEATURES, WEIGHTS_BY_RULES, evaluate_moves
from silvergold_agents.moves.move_list import (
    NO_ACTION,
    best_move,
    checked,
    read_turn,
    workspace,
)
from silvergold_env.engine.jit.compiler import kernel
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.game.copying import IndependentCopies
from silvergold_env.game.lookup_tables import card_table
from silvergold_env.game.rules import Rules, RulesLike
from silvergold_env.game.seeds import read_seed
from silvergold_env.game.turn_reader import reader_for

_CASUAL_DOUBT = 0.45
_FEATURE_COUNT = len(FEATURES)
_SCORE, _DEAD_POINTS, _DEAD_GOALS, _ISOLATED_CELLS, _HAND_CARD_SPENT, _HAND_CELLS_SPENT = map(
    FEATURES.index, ("score", "dead_points", "dead_goals", "isolated_cells", "hand_card_spent", "hand_cells_spent")
)


@kernel
def _pick_best(
    observations: np.ndarray,
    masks: np.ndarray,
    cards: np.ndarray,
    weights_by_rules: np.ndarray,
    noticed: np.ndarray,
    work: tuple,
    actions: np.ndarray,
) -> None:
    game, moves = work[0][0], work[1][0]
    weights = scratch(_FEATURE_COUNT, np.int64)
    for index in range(len(masks)):
        read_turn(observations[index], masks[index], cards[0], game, moves)
        for feature in range(_FEATURE_COUNT):
            weights[feature] = weights_by_rules[game.goal_rule, game.hand_rule, feature] * noticed[index, feature]
        evaluate_moves(game, cards[0], weights, moves)
        actions[index] = moves.action[best_move(moves)] if moves.count else NO_ACTION


class HeuristicAgent:
    """Plays the move after which its position has the highest value, by the weights for the rules that it observes."""

    def __init__(self, players: int = 2, rules: RulesLike = "standard", seed: int | None = 0) -> None:
        self._rules = Rules.load(rules)
        self._read_turns = reader_for(self._rules, movers_only=True)

    def _noticed_in(self, games: int) -> np.ndarray:
        return np.ones((games, _FEATURE_COUNT), bool)

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        observations, masks = self._read_turns(observations, masks)
        actions = np.empty(len(masks), np.int64)
        _pick_best(
            observations,
            masks,
            card_table(self._rules),
            WEIGHTS_BY_RULES,
            self._noticed_in(len(masks)),
            workspace(),
            actions,
        )
        return checked(actions)


class CasualAgent(HeuristicAgent, IndependentCopies):
    """The heuristic with a wandering mind: on each turn it overlooks some features, as a person might."""

    def __init__(self, players: int = 2, rules: RulesLike = "standard", seed: int | None = 0) -> None:
        super().__init__(players, rules)
        self._rng = np.random.default_rng(read_seed(seed))

    def _noticed_in(self, games: int) -> np.ndarray:
        noticed = self._rng.random((games, len(FEATURES))) >= _CASUAL_DOUBT
        noticed[:, _SCORE] = True
        noticed[:, _DEAD_GOALS] = noticed[:, _ISOLATED_CELLS] = noticed[:, _DEAD_POINTS]
        noticed[:, _HAND_CELLS_SPENT] = noticed[:, _HAND_CARD_SPENT]
        return noticed
