"""Version 1 of the afterstate network as a policy, compiled, so that playing needs no torch."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from silvergold_agents.afterstate import compiled
from silvergold_agents.afterstate.compiled import pack_weights, utilities_of, write_q_values_of_turns
from silvergold_agents.afterstate.inputs.clean_placements_v1 import shape_table
from silvergold_agents.afterstate.inputs.shortlist_v1 import shortlists
from silvergold_agents.afterstate.layers import POINTS_SCALE
from silvergold_agents.moves.move_list import workspace
from silvergold_agents.outcomes import MARGIN, OUTCOMES
from silvergold_env.engine.jit.simd_floats import WIDTH
from silvergold_env.game.rules import Rules

WEIGHT_SHAPES = compiled.WEIGHT_SHAPES | {"preference": (WIDTH,)}


class Utilities:
    """A value network's utilities of the shortlisted moves, in the place of logits."""

    def __init__(self, weights: Mapping[str, np.ndarray], rules: Rules) -> None:
        self.weights, self._rules = pack_weights(weights), rules

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Copied weights may be read-only, and no longer start on a cache line."""
        vars(self).update(state, weights=pack_weights(state["weights"]))

    def q_values(self, games: np.ndarray, actions: np.ndarray, first_move: np.ndarray) -> np.ndarray:
        q_values, moves = np.empty((len(actions), OUTCOMES), np.float32), (actions.astype(np.int64), first_move)
        write_q_values_of_turns(games, moves, shape_table(self._rules), self.weights, workspace()[1], q_values)
        return q_values

    def _logits(self, players: np.ndarray, q_values: np.ndarray) -> np.ndarray:
        return utilities_of(players, q_values)

    def __call__(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """(n, 2049) logits, minus infinity where the mask forbids."""
        games, first_move, game_of_move, actions, logits = shortlists(observations, masks, self._rules)
        q_values = self.q_values(games, actions, first_move)
        logits[game_of_move, actions] = self._logits(games["players"][game_of_move], q_values)
        return logits


class AfterstateLogits(Utilities):
    """The afterstate policy. Its head takes the margin's place, so the value network's kernels play its moves."""

    def __init__(self, weights: Mapping[str, np.ndarray], rules: Rules) -> None:
        super().__init__(weights, rules)
        self.weights["output"] = self.weights["output_bias"] = 0
        self.weights["output"][0, MARGIN] = weights["preference"] / POINTS_SCALE

    def _logits(self, players: np.ndarray, q_values: np.ndarray) -> np.ndarray:
        return q_values[:, MARGIN]
