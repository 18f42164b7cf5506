"""Which moves are worth valuing on the features `afterstate-v1`: the heuristic's best."""

import numpy as np

from silvergold_agents.moves.heuristic_v0 import WEIGHTS_BY_RULES, evaluate_moves
from silvergold_env.engine.jit.compiler import routine
from silvergold_env.engine.state import COVER, MAX_PLAYERS, RESERVE, Record

# By players, goal rule and hand rule. The heuristic saves its cards even where the deck runs out long before the land
# does, so those tables have weights of their own, from a softmax regression on the network's choices.
_WEIGHTS = np.repeat(WEIGHTS_BY_RULES[None], MAX_PLAYERS + 1, axis=0)
_WEIGHTS[4, COVER] = _WEIGHTS[3, COVER, RESERVE] = -11, 200, 35, -110, 75, -10, 40, -35, 75, 110, -55


@routine
def rate_moves(shapes: Record, weights: Record, game: Record, moves: Record) -> None:
    evaluate_moves(game, shapes.cards[0], _WEIGHTS[game.players, game.goal_rule, game.hand_rule], moves)
