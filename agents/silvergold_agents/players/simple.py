"""The two lowest rungs of the ladder."""

import numpy as np

from silvergold_agents.moves.move_list import checked
from silvergold_env.engine.compiled_policies import ANY_MOVE, GREEDY_MOVE, any_move, greedy_move
from silvergold_env.engine.jit.compiler import kernel
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.engine.masks import read_positions
from silvergold_env.engine.observation.versions import read_observation
from silvergold_env.engine.state import GAME, POSES
from silvergold_env.envs.opponents import CompiledPolicy
from silvergold_env.game.copying import IndependentCopies
from silvergold_env.game.lookup_tables import card_table
from silvergold_env.game.rules import Rules, RulesLike
from silvergold_env.game.seeds import read_seed
from silvergold_env.game.turn_reader import read_masks, reader_for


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
        read_observation(observations[index], cards[0], game)
        game.to_move = 0
        actions[index] = greedy_move(game, cards[0], positions, read_positions(masks[index], positions), luck[index])


class RandomAgent(IndependentCopies):
    """Any legal move, all equally likely."""

    def __init__(self, players: int = 2, rules: RulesLike = "standard", seed: int | None = 0) -> None:
        self._rng = np.random.default_rng(read_seed(seed))
        self._reader = reader_for(None)
        self.compiled_policy = CompiledPolicy(ANY_MOVE, self._rng, RandomAgent.act)

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        masks = read_masks(masks, len(self._reader.shaped(observations)))
        actions = np.empty(len(masks), np.int64)
        _pick_any(masks, self._rng.random(len(masks)), actions)
        return checked(actions)


class GreedyAgent(IndependentCopies):
    """The largest score gain now, ties at random."""

    def __init__(self, players: int = 2, rules: RulesLike = "standard", seed: int | None = 0) -> None:
        self._rules = Rules.load(rules)
        self._rng = np.random.default_rng(read_seed(seed))
        self._read_turns = reader_for(self._rules, movers_only=True)
        self.compiled_policy = CompiledPolicy(GREEDY_MOVE, self._rng, GreedyAgent.act)

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        observations, masks = self._read_turns(observations, masks)
        actions = np.empty(len(masks), np.int64)
        _pick_greedily(observations, masks, card_table(self._rules), self._rng.random(len(masks)), actions)
        return checked(actions)
