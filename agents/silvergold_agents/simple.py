"""The two lowest rungs of the ladder."""

import numpy as np

from silvergold_agents.interface import read_turns
from silvergold_agents.moves import checked
from silvergold_env.engine.bits import scratch
from silvergold_env.engine.compiler import kernel
from silvergold_env.engine.rebuild import read_observation, read_positions
from silvergold_env.engine.records import GAME, POSES
from silvergold_env.engine.reflexes import ANY_MOVE, GREEDY_MOVE, any_move, greedy_move
from silvergold_env.opponents import Reflex
from silvergold_env.rules import Rules, RulesLike
from silvergold_env.seeds import read_seed
from silvergold_env.tables import card_table


@kernel
def _pick_any(masks: np.ndarray, luck: np.ndarray, actions: np.ndarray) -> None:
    positions = scratch(POSES, np.uint64)
    for index in range(len(masks)):
        actions[index] = any_move(positions, read_positions(masks[index], positions), luck[index])


@kernel
def _pick_greedily(
    observations: np.ndarray, masks: np.ndarray, cards: np.ndarray, luck: np.ndarray, actions: np.ndarray
) -> None:
    game, positions = scratch(1, GAME)[0], scratch(POSES, np.uint64)
    for index in range(len(masks)):
        read_observation(observations[index], game)
        game.to_move = 0
        actions[index] = greedy_move(game, cards[0], positions, read_positions(masks[index], positions), luck[index])


class RandomAgent:
    """Any legal move, all equally likely."""

    def __init__(self, players: int = 2, rules: RulesLike = "standard", seed: int | None = 0) -> None:
        self._rng = np.random.default_rng(read_seed(seed))
        self.reflex = Reflex(ANY_MOVE, self._rng, RandomAgent.act)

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
        self.reflex = Reflex(GREEDY_MOVE, self._rng, GreedyAgent.act)

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        observations, masks = read_turns(observations, masks)
        actions = np.empty(len(masks), np.int64)
        _pick_greedily(observations, masks, card_table(self._rules), self._rng.random(len(masks)), actions)
        return checked(actions)
