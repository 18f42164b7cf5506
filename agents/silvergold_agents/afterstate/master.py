"""The search of `master-v1`: the value network's best moves are raced in rollouts, and the endgame is solved."""

import contextlib

import numpy as np

from silvergold_agents.afterstate.agent import TO_THE_END, AfterstateAgent
from silvergold_agents.afterstate.calibration import Correction
from silvergold_agents.afterstate.compiled import CompiledNetwork, utilities_of
from silvergold_agents.afterstate.endgame import payoffs_of, solve_endgame
from silvergold_agents.afterstate.rollouts import Effort, new_work
from silvergold_agents.players.monte_carlo import heuristic_values
from silvergold_agents.search.lookahead import LookaheadAgent, Turn
from silvergold_agents.search.racing import race
from silvergold_agents.solver import TooManyStatesError, action_values
from silvergold_env.engine.state import ACTIONS, NOBODY
from silvergold_env.game.game import Game
from silvergold_env.game.lookup_tables import card_table
from silvergold_env.io import fields

MOST_MOVES, _HOPELESS = 20, 0.25  # a move that the network puts this far behind the best is not raced
# Weaker opponents rank the moves as well, but would flatter a chance.
_TO_RANK = Effort(depth=6, own_candidates=8, others_candidates=2)
# With much free land there are many moves, and the heuristic's first eight often miss the best.
_ROOMY_CELLS, _TO_RANK_WITH_ROOM = 28, _TO_RANK._replace(own_candidates=12)
_FOR_A_CHANCE = Effort(depth=4, own_candidates=8, others_candidates=8)
_DEALS_FOR_A_CHANCE = 256
_ENDGAME_CELLS, _SOLO_ENDGAME_CELLS = 12, 20  # with more free land, the solver would seldom finish
_MAX_STATES = 30_000


def _free_cells(turn: Turn) -> int:
    return int(turn.root[0]["seats"][0]["free"]).bit_count()


class MasterAgent(LookaheadAgent):
    """Spends up to `simulations` rollouts on a move."""

    def __init__(
        self,
        network: CompiledNetwork,
        seed: int | None = 0,
        simulations: int = 12_000,
        correction: Correction | None = None,
    ) -> None:
        super().__init__(network.rules, seed, _DEALS_FOR_A_CHANCE)
        self._network = network
        self._simulations = fields.whole_number(simulations, "simulations")
        effort = TO_THE_END if network.has_policy else _FOR_A_CHANCE
        self.without_search = AfterstateAgent(network, seed, effort, correction)

    def _rank(self, turn: Turn, top: int) -> np.ndarray:
        game, priors = turn.root[0], np.full(ACTIONS, -np.inf)
        if game["finisher"] != NOBODY or game["deck_size"] < game["players"]:  # only the score still counts
            return turn.shortlist(heuristic_values(turn, self._rules), top)
        q_values = self._network.q_values(turn.root, turn.actions, np.array([0, len(turn.actions)]))
        priors[turn.actions] = utilities_of(game["players"], q_values)
        ranked = turn.shortlist(priors[turn.actions], ACTIONS)
        if len(ranked) > 1 and (best := self._solve(turn, ranked)) is not None:
            return np.array([best, *ranked[ranked != best]])[:top]
        raced, work = ranked[: np.sum(priors[ranked[:MOST_MOVES]] >= priors[ranked[0]] - _HOPELESS)], new_work()
        effort = _TO_RANK_WITH_ROOM if _free_cells(turn) >= _ROOMY_CELLS else _TO_RANK
        if self._network.has_policy:  # it has no value to end a rollout with
            effort = effort._replace(depth=TO_THE_END.depth)

        def simulate(places: np.ndarray, first: int, last: int) -> np.ndarray:
            outcomes = self.without_search.roll_out(turn, raced[places], range(first, last), effort, work)
            return utilities_of(game["players"], outcomes)

        raced[:] = raced[race(simulate, priors[raced], self._simulations)]
        return ranked[:top]

    def _solve(self, turn: Turn, actions: np.ndarray) -> int | None:
        free = _free_cells(turn)
        if turn.root["players"][0] == 1 and free <= _SOLO_ENDGAME_CELLS:
            with contextlib.suppress(TooManyStatesError):
                values = action_values(Game.from_observation(turn.planes, self._rules), _MAX_STATES)
                return int(actions[values[actions].round(9).argmax()])
        elif free <= _ENDGAME_CELLS:
            payoffs = payoffs_of(turn.root, self._network.for_kernels(), turn.seed)
            if solved := solve_endgame(turn.root, actions, card_table(self._rules), payoffs, _MAX_STATES):
                return solved[0]
        return None

    def _simulate(self, turn: Turn, actions: np.ndarray, first: int, last: int) -> np.ndarray:
        return self.without_search._simulate(turn, actions, first, last)
