"""Truncated rollouts in determinized games, with a network in every seat and its value at the end."""

import dataclasses
from typing import Protocol

import numpy as np

from silvergold_agents.interface import likeliest
from silvergold_agents.model_file import Objective
from silvergold_agents.search.determinization import determinize
from silvergold_agents.search.rollouts import play_with_common_random_numbers
from silvergold_env.engine.jit.compiler import kernel, widened
from silvergold_env.engine.kernels.many_games import show_mover
from silvergold_env.engine.observation.versions import OBSERVATION_SHAPES
from silvergold_env.engine.rewards import outcome
from silvergold_env.engine.state import ACTIONS, GAME
from silvergold_env.engine.turn import is_over
from silvergold_env.game.lookup_tables import card_table
from silvergold_env.game.rules import Rules

_GAMES_AT_ONCE = 512


class PolicyAndValue(Protocol):
    def __call__(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """(n, 2049) logits, minus infinity where a mask forbids."""

    def values(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """(n,): what the movers expect to be paid from now on."""


@kernel
def _deal(roots: np.ndarray, seeds: np.ndarray, rows: np.ndarray, deals: np.ndarray, games: np.ndarray) -> None:
    for index in range(len(games)):
        determinize(roots[rows[index] :], seeds[rows[index]], deals[index], games[index:])


@kernel
def _play(games: np.ndarray, cards: np.ndarray, rows: np.ndarray, actions: np.ndarray, results: tuple) -> None:
    """Make a move in some games. Write seat 0's points and outcome, and the next mover's seat, planes and mask."""
    points, outcomes, movers, planes, masks = results
    for index in range(len(rows)):
        game = games[rows[index]]
        before = game.seats[0].score
        play_with_common_random_numbers(game, cards[0], actions[index])
        points[index] = game.seats[0].score - before
        if is_over(game):
            outcomes[index], movers[index] = outcome(game, widened(0)), -1
        else:
            outcomes[index], movers[index] = 0, game.to_move
            show_mover(game, cards[0], planes[index], masks[index])


@dataclasses.dataclass(frozen=True)
class NetworkRollouts:
    """Seat 0's return: what it is paid for `depth` turns, the first included, and then its value."""

    network: PolicyAndValue
    rules: Rules
    objective: Objective
    depth: int

    def __call__(
        self, roots: np.ndarray, seeds: np.ndarray, rows: np.ndarray, actions: np.ndarray, deals: np.ndarray
    ) -> np.ndarray:
        """For each simulation: its row of `roots` and `seeds`, its first action, which is legal, and its deal."""
        returns = np.zeros(len(rows))
        for first in range(0, len(rows), _GAMES_AT_ONCE):
            part = slice(first, first + _GAMES_AT_ONCE)
            _deal(roots, seeds, rows[part], deals[part], games := np.zeros(len(rows[part]), GAME))
            returns[part] = self._roll_out(games, actions[part])
        if not np.isfinite(returns).all():
            raise ValueError("the network gave a value that is not finite")
        return returns

    def _roll_out(self, games: np.ndarray, actions: np.ndarray) -> np.ndarray:
        players, (per_point, per_outcome, gamma) = int(games["players"][0]), self.objective
        planes = np.empty((len(games), *OBSERVATION_SHAPES[self.rules.version][players]), np.int8)
        masks, movers = np.empty((len(games), ACTIONS), np.int8), np.empty(len(games), np.int64)
        (points, outcomes, returns), rows = np.zeros((3, len(games))), np.arange(len(games))
        moves = self.depth * players  # the seats always take turns, so all the games reach seat 0 together
        for move in range(moves):
            _play(games, card_table(self.rules), rows, actions, (points, outcomes, movers, planes, masks))
            returns[rows] += gamma ** (move // players) * (per_point * points + per_outcome * outcomes)[: len(rows)]
            going_on = np.flatnonzero(movers[: len(rows)] >= 0)
            if not len(rows := rows[going_on]):
                return returns
            if move + 1 < moves:
                actions = self._choose(planes, masks, going_on)
        returns[rows] += gamma**self.depth * self.network.values(planes[going_on], masks[going_on])
        return returns

    def _choose(self, planes: np.ndarray, masks: np.ndarray, places: np.ndarray) -> np.ndarray:
        """Late in a game most turns are forced strikes, and the network is not asked about those."""
        allowed = masks[places].view(bool)
        actions = allowed.argmax(axis=1)
        if len(free := np.flatnonzero(actions != ACTIONS - 1)):
            actions[free] = likeliest(self.network(planes[places[free]], allowed[free]))
        return actions
