"""Truncated rollouts in determinized games, with a network in every seat and its value at the end."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

import numpy as np

from silvergold_agents.interface import likeliest
from silvergold_agents.model_file import Objective
from silvergold_agents.search.determinization import determinize
from silvergold_agents.search.rollouts import play_with_common_random_numbers
from silvergold_env.engine.jit.compiler import kernel, widened
from silvergold_env.engine.kernels.many_games import show_mover
from silvergold_env.engine.observation.versions import OBSERVATION_SHAPES
from silvergold_env.engine.rewards import outcome
from silvergold_env.engine.state import ACTIONS, GAME, STRIKE
from silvergold_env.engine.turn import is_over, play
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
def _play(
    games: np.ndarray, cards: np.ndarray, rows: np.ndarray, actions: np.ndarray, common: bool, results: tuple
) -> None:
    """Make a move in some games. Write seat 0's points and outcome, and the next mover's seat, planes and mask."""
    points, outcomes, movers, planes, masks = results
    for index in range(len(rows)):
        game = games[rows[index]]
        before = game.seats[0].score
        if common:
            play_with_common_random_numbers(game, cards[0], actions[index])
        else:
            play(game, cards[0], actions[index])
        points[index] = game.seats[0].score - before
        if is_over(game):
            outcomes[index], movers[index] = outcome(game, widened(0)), -1
        else:
            outcomes[index], movers[index] = 0, game.to_move
            show_mover(game, cards[0], planes[index], masks[index])


class Move(NamedTuple):
    """One move in each game that was still on."""

    rows: np.ndarray
    points: np.ndarray  # that seat 0 got by it
    outcomes: np.ndarray  # seat 0's, or 0 if the game goes on
    goes_on: np.ndarray
    planes: np.ndarray  # of the next mover, in the games that go on
    masks: np.ndarray


def roll_out(
    games: np.ndarray,
    actions: np.ndarray,
    rules: Rules,
    act: Callable[[np.ndarray, np.ndarray], np.ndarray],
    common_random_numbers: bool,
) -> Iterator[Move]:
    """Play the games on in place, first by `actions` and then by `act`, for as long as moves are asked for."""
    planes = np.empty((len(games), *OBSERVATION_SHAPES[rules.version][int(games["players"][0])]), np.int8)
    masks, rows = np.empty((len(games), ACTIONS), np.int8), np.arange(len(games))
    while len(rows):
        (points, outcomes), movers = np.empty((2, len(rows))), np.empty(len(rows), np.int64)
        _play(games, card_table(rules), rows, actions, common_random_numbers, (points, outcomes, movers, planes, masks))
        going_on = np.flatnonzero(movers >= 0)
        yield (move := Move(rows, points, outcomes, movers >= 0, planes[going_on], masks[going_on]))
        # Late in a game most turns are forced strikes, and the network is not asked about those.
        rows, actions = rows[going_on], move.masks.view(bool).argmax(axis=1)
        if len(free := np.flatnonzero(actions != STRIKE)):
            actions[free] = act(move.planes[free], move.masks[free])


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
        returns, moves = np.zeros(len(games)), roll_out(games, actions, self.rules, self._act, True)
        # The seats always take turns, so all the games reach seat 0 together.
        for number, move in enumerate(itertools.islice(moves, self.depth * players)):
            returns[move.rows] += gamma ** (number // players) * (per_point * move.points + per_outcome * move.outcomes)
        if move.goes_on.any():
            returns[move.rows[move.goes_on]] += gamma**self.depth * self.network.values(move.planes, move.masks)
        return returns

    def _act(self, planes: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return likeliest(self.network(planes, masks))
