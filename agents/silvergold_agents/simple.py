"""The two lowest rungs of the ladder."""

import numpy as np

from silvergold_agents.interface import read_turns
from silvergold_agents.moves import NO_ACTION, best_move, checked, read_turn, workspace
from silvergold_env.engine.bits import scratch
from silvergold_env.engine.compiler import kernel
from silvergold_env.engine.lanes import load, total
from silvergold_env.engine.rebuild import read_mask
from silvergold_env.engine.records import ACTIONS
from silvergold_env.engine.turn import goal_scores, progress_after
from silvergold_env.rules import Rules, RulesLike
from silvergold_env.seeds import read_seed
from silvergold_env.tables import card_table


@kernel
def _pick_any(masks: np.ndarray, luck: np.ndarray, actions: np.ndarray) -> None:
    allowed = scratch(ACTIONS, np.int16)
    for index in range(len(masks)):
        count = read_mask(masks[index], allowed)
        actions[index] = allowed[int(luck[index] * count)] if count else NO_ACTION


@kernel
def _pick_greedily(
    observations: np.ndarray, masks: np.ndarray, cards: np.ndarray, luck: np.ndarray, work: tuple, actions: np.ndarray
) -> None:
    game, moves = work[0][0], work[1][0]
    for index in range(len(masks)):
        read_turn(observations[index], masks[index], cards[0], game, moves)
        mover = game.seats[0]
        for move in range(moves.count):
            progress = progress_after(mover, game.goal_rule, moves.card[move], moves.cells[move])
            moves.worth[move] = total(goal_scores(load(mover.number, 0), progress))
        most, level = moves.worth[best_move(moves)], 0
        for move in range(moves.count):
            moves.action[level] = moves.action[move]
            level += moves.worth[move] == most
        actions[index] = moves.action[int(luck[index] * level)] if level else NO_ACTION


class RandomAgent:
    """Any legal move, all equally likely."""

    def __init__(self, players: int = 2, rules: RulesLike = "standard", seed: int | None = 0) -> None:
        self._rng = np.random.default_rng(read_seed(seed))

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        _, masks = read_turns(observations, masks)
        actions = np.empty(len(masks), np.int64)
        _pick_any(masks, self._rng.random(len(masks)), actions)
        return checked(actions)


class GreedyAgent:
    """The largest score gain now, ties at random."""

    def __init__(self, players: int = 2, rules: RulesLike = "standard", seed: int | None = 0) -> None:
        self._rules = Rules.load(rules)
        self._rng = np.random.default_rng(read_seed(seed))

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        observations, masks = read_turns(observations, masks)
        actions = np.empty(len(masks), np.int64)
        _pick_greedily(observations, masks, card_table(self._rules), self._rng.random(len(masks)), workspace(), actions)
        return checked(actions)
