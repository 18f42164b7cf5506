"""A network that searches before it moves: the agent `NAME+search`."""

import functools

import numpy as np

from silvergold_agents.interface import likeliest
from silvergold_agents.model_file import Objective
from silvergold_agents.networks.policy_agent import PolicyAgent
from silvergold_agents.search.gumbel import GumbelSearch, SearchResult
from silvergold_agents.search.lookahead import LookaheadAgent, Turn
from silvergold_agents.search.network_rollouts import NetworkRollouts, PolicyAndValue
from silvergold_env.engine.state import GAME
from silvergold_env.game.rules import RulesLike

_DEPTH = 2


class SearchingAgent(LookaheadAgent):
    """Gumbel search with no noise, and so among the network's likeliest moves."""

    _turns_at_once = 64

    def __init__(
        self, network: PolicyAndValue, objective: Objective, rules: RulesLike, seed: int | None, search: GumbelSearch
    ) -> None:
        self._policy = PolicyAgent(network, rules, seed)
        super().__init__(rules, seed, self._policy._deals_for_a_chance)
        self._network, self._rollouts = network, NetworkRollouts(network, self._rules, objective, _DEPTH)
        self._gumbel_search = search

    def _choose(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return self._search(list(map(self._read, observations, masks))).actions

    def _search(self, turns: list[Turn]) -> SearchResult:
        planes, masks, roots, _, seeds = zip(*turns, strict=True)
        asked = np.stack(planes), np.stack(masks)
        logits, values = self._network(*asked), self._network.values(*asked)
        likeliest(logits)  # which refuses NaN
        simulate = functools.partial(self._rollouts, np.concatenate(roots, dtype=GAME), np.array(seeds))
        return self._gumbel_search(logits, values, simulate)

    def _rank(self, turn: Turn, top: int) -> np.ndarray:
        found = self._search([turn])
        return turn.shortlist(found.policy[0, turn.actions] + (turn.actions == found.actions[0]), top)

    def _simulate(self, turn: Turn, actions: np.ndarray, first: int, last: int) -> np.ndarray:
        return self._policy._simulate(turn, actions, first, last)
