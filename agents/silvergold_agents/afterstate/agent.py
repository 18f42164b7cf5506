"""An agent that plays the value network's best move, with no search: `td-v0` and `ppo-v1`."""

import numpy as np

from silvergold_agents.afterstate.calibration import Correction, calibrated
from silvergold_agents.afterstate.compiled import CompiledNetwork
from silvergold_agents.afterstate.rollouts import Effort, new_work, roll_out_each
from silvergold_agents.networks.policy_agent import PolicyAgent
from silvergold_agents.outcomes import CHANCE, OUTCOMES
from silvergold_agents.search.lookahead import Turn
from silvergold_env.engine.state import MAX_CARDS

TO_THE_END = Effort(depth=MAX_CARDS, own_candidates=8, others_candidates=8)


class AfterstateAgent(PolicyAgent):
    """Its `analyse` plays each move on in compiled rollouts, which take the `effort`, and corrects their chances."""

    def __init__(
        self,
        network: CompiledNetwork,
        seed: int | None = 0,
        effort: Effort = TO_THE_END,
        correction: Correction | None = None,
    ) -> None:
        super().__init__(network, network.rules, seed)
        self._network, self._effort, self._correction = network, effort, correction

    def roll_out(self, turn: Turn, actions: np.ndarray, deals: range, effort: Effort, work: tuple) -> np.ndarray:
        """(actions, deals, OUTCOMES)"""
        outcomes, network = np.zeros((len(actions), len(deals), OUTCOMES)), self._network.for_kernels()
        roll_out_each(turn.root, network, actions, (turn.seed, deals.start), tuple(effort), work, outcomes)
        return outcomes

    def _simulate(self, turn: Turn, actions: np.ndarray, first: int, last: int) -> np.ndarray:
        """Each move has a table of its own, so that its chance is the same whichever others are asked about."""
        each = [self.roll_out(turn, one, range(first, last), self._effort, new_work()) for one in actions[:, None]]
        means = np.vstack(each).mean(axis=1)
        means[:, CHANCE] = calibrated(means[:, CHANCE], turn.root, self._correction)
        return means * (last - first)
