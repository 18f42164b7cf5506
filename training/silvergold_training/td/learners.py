"""How each sort of value network chooses its moves, and values them again when it learns."""

import numpy as np
import torch
from torch import Tensor

from silvergold_agents.afterstate.compiled import utilities_of
from silvergold_agents.afterstate.network import AfterstateNetwork, q_values_of
from silvergold_agents.afterstate.own_network import ValueNetwork
from silvergold_agents.afterstate.rollouts import new_work
from silvergold_agents.outcomes import OUTCOMES
from silvergold_training.td.self_play import choose_moves
from silvergold_training.td.settings import TD

_TURNS_AT_ONCE = 64  # a first move has hundreds of afterstates


class CompiledLearner:
    """For one rollout of one of our networks."""

    def __init__(self, network: AfterstateNetwork, settings: TD, seed: int) -> None:
        self._network, self._compiled = network, network.compiled().for_kernels()
        self._room = np.empty((1 + settings.alternatives, settings.deals, OUTCOMES))
        self._work, self._candidates, self._rng = new_work(64), settings.candidates, np.array([seed], np.uint64)

    def choose(self, observations: np.ndarray, masks: np.ndarray, samples: np.ndarray, is_played: bool) -> None:
        room = self._room if is_played else self._room[:1]
        choose_moves((observations, masks), self._compiled, self._candidates, self._rng, self._work, room, samples)

    def outputs(self, samples: np.ndarray, is_tried: np.ndarray, rows: np.ndarray) -> Tensor:
        games, actions = samples["game"], samples["actions"][:, : is_tried.shape[1]]
        outputs, _ = self._network.evaluate(games, actions[is_tried], np.append(0, samples["tried"].cumsum()))
        return self._network.teaching_shortlist(outputs, games, actions[:, 0])


class TorchLearner:
    """For one rollout of a network of the user's own. It keeps the planes after each move that it plays."""

    def __init__(self, network: ValueNetwork) -> None:
        self._network = network
        self._played: list[np.ndarray] = []

    @torch.no_grad()
    def choose(self, observations: np.ndarray, masks: np.ndarray, samples: np.ndarray, is_played: bool) -> None:
        for first in range(0, len(samples), _TURNS_AT_ONCE):
            part = slice(first, first + _TURNS_AT_ONCE)
            games, after = self._network.afterstates_of(observations[part], masks[part])
            q_values = q_values_of(self._network.outputs(after.observations)).cpu().numpy()
            order = np.lexsort((-utilities_of(games["players"][after.games], q_values), after.games))
            best, some = order[np.searchsorted(after.games, np.arange(len(games)))], samples[part]
            some["game"], some["tried"], some["value"] = games, 1, q_values[best]
            some["actions"][:, 0] = after.actions[best]
            self._played.extend(after.observations[best])

    def outputs(self, samples: np.ndarray, is_tried: np.ndarray, rows: np.ndarray) -> Tensor:
        return self._network.outputs(np.stack([self._played[row] for row in rows]))
