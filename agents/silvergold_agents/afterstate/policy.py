"""The value network with a policy's head, as a plain `nn.Module` for the trainers."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn

from silvergold_agents.afterstate.compiled import utility_weights, widen
from silvergold_agents.afterstate.inputs.encoding import encode
from silvergold_agents.afterstate.inputs.shortlist_v1 import shortlists
from silvergold_agents.afterstate.layers import POINTS_SCALE
from silvergold_agents.afterstate.network import ValueNetwork, last_layer_of, outcomes_of
from silvergold_agents.moves.masks import masks_of
from silvergold_agents.networks.bags import as_array
from silvergold_agents.networks.built_in import BuiltInNetwork
from silvergold_agents.networks.move_scores import MoveScores
from silvergold_agents.outcomes import CHANCE, MARGIN
from silvergold_env.engine.jit.simd_floats import WIDTH
from silvergold_env.engine.state import ACTIONS
from silvergold_env.game.rules import Rules, RulesLike

_TEMPERATURE = 0.004  # of the policy that a value network begins as, in chances of winning
_PER_POINT = 0.02  # the default reward
_REWARDS = (1.0, 1.0, 0.0)  # at first: for the outcome, for the points to come at that rate, and for the margin


class AfterstatePolicy(ValueNetwork, BuiltInNetwork):
    """Scores the heuristic's best allowed moves by the positions that they lead to. It runs on the CPU.

    One network serves any number of players.
    """

    prunable = True

    def __init__(self, rules: RulesLike = "standard", *, players: int = 2) -> None:
        super().__init__()
        self.rules = Rules.load(rules)
        self.rules.check_players(players)
        self.preference = nn.Parameter(torch.zeros(WIDTH))
        self.rewards = nn.Parameter(torch.tensor(_REWARDS))

    def score_moves(self, observations: Tensor | np.ndarray, masks: Tensor | np.ndarray | None = None) -> MoveScores:
        """Without masks, the legal moves are allowed."""
        planes = as_array(observations)
        turns = shortlists(planes, masks_of(planes, self.rules) if masks is None else as_array(masks), self.rules)
        last_layer = last_layer_of(self, encode(turns.games, turns.actions, turns.first_move, self.rules))
        q_values = self._q_values(outcomes_of(self, last_layer), turns.games, turns.game_of_move)

        allowed = np.flatnonzero(np.isfinite(turns.logits))
        games, actions = np.divmod(allowed, ACTIONS)
        candidates = torch.from_numpy(np.searchsorted(allowed, turns.game_of_move * ACTIONS + turns.actions))
        logits = torch.from_numpy(turns.logits.ravel()[allowed]).index_copy(0, candidates, last_layer @ self.preference)
        # A move that is no candidate is never played, and any Q-value of its game will do.
        q_values = q_values.detach()[turns.first_move[games]].index_copy(0, candidates, q_values)
        first_move = np.searchsorted(games, np.arange(len(planes) + 1))
        return MoveScores(torch.from_numpy(games), torch.from_numpy(actions), logits, first_move, q_values.__getitem__)

    def _q_values(self, outcomes: Tensor, games: np.ndarray, game_of_move: np.ndarray) -> Tensor:
        mover = games["seats"][:, 0]
        facts = np.stack([games["players"], mover["score"], mover["number"].sum(axis=1).clip(1)]).astype(np.float32)
        players, score_now, full_score = torch.from_numpy(facts[:, game_of_move])
        logit, margin, score = outcomes.unbind(dim=1)
        final_score, share = score * POINTS_SCALE, (players * logit.sigmoid() - 1) / (players - 1).clamp_min(1)
        outcome = torch.where(players > 1, share, final_score / full_score)
        return torch.column_stack([outcome, _PER_POINT * (final_score - score_now), margin]) @ self.rewards


def policy_weights(values: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Weights by which a policy prefers the moves that a value network of either version does."""
    per_chance, per_point = utility_weights(2)
    slope = per_chance / 4 * values["output"][CHANCE] + per_point * POINTS_SCALE * values["output"][MARGIN]
    return widen(values) | {"preference": slope / _TEMPERATURE, "rewards": np.array(_REWARDS)}
