"""What the agents that simulate their moves share: reading a turn, and giving advice."""

import abc
import hashlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from silvergold_agents.interface import Advice, refuse_empty_masks
from silvergold_agents.moves.move_list import read_turn, workspace
from silvergold_agents.outcomes import CHANCE, SCORE
from silvergold_env.engine.jit.compiler import kernel, widened
from silvergold_env.engine.turn import is_legal
from silvergold_env.game.lookup_tables import card_table
from silvergold_env.game.rules import Rules, RulesLike
from silvergold_env.game.seeds import read_seed
from silvergold_env.game.turn_reader import reader_for
from silvergold_env.io import fields


@kernel
def _read_legal_turn(
    planes: np.ndarray, mask: np.ndarray, cards: np.ndarray, root: np.ndarray, moves: np.ndarray
) -> bool:
    read_turn(planes, mask, cards[0], root[0], moves[0])
    legal = True
    for index in range(moves[0].count):
        legal &= is_legal(root[0], cards[0], widened(moves[0].action[index]))
    return legal


class Turn(NamedTuple):
    """A question put to an agent, and the game that it shows."""

    planes: np.ndarray
    mask: np.ndarray
    root: np.ndarray
    moves: np.ndarray
    seed: np.uint64  # of the determinizations

    @property
    def actions(self) -> np.ndarray:
        return self.moves[0]["action"][: self.moves[0]["count"]]

    def shortlist(self, preferences: np.ndarray, length: int) -> np.ndarray:
        """The actions of the highest preference, without those that only take an equal card from another hand slot."""
        moves, distinct = self.moves[0], {}  # type: ignore[var-annotated]
        for index in np.argsort(-preferences, kind="stable"):
            distinct.setdefault(
                (moves["cells"][index], moves["card"][index], moves["from_hand"][index]), moves["action"][index]
            )
            if len(distinct) == length:
                break
        return np.array(list(distinct.values()), np.int64)


class LookaheadAgent(abc.ABC):
    """An agent that can simulate its moves.

    The deals depend on the seed and the observation alone, so the same question always gets the same answer.
    """

    _turns_at_once = 256  # a first move has hundreds of placements, so memory would grow fast

    def __init__(self, rules: RulesLike, seed: int | None, deals_for_a_chance: int) -> None:
        self._rules = Rules.load(rules)
        self._seed = read_seed(seed)
        self._deals_for_a_chance = deals_for_a_chance
        self._reader = reader_for(self._rules, movers_only=True)
        self.on_rules: Callable[[int, int, int], None] | None = None  # is told the planes and rules of each question

    @abc.abstractmethod
    def _rank(self, turn: Turn, top: int) -> np.ndarray:
        """The best actions, best first."""

    @abc.abstractmethod
    def _simulate(self, turn: Turn, actions: np.ndarray, first: int, last: int) -> np.ndarray:
        """(actions, OUTCOMES): the sums over the deals from `first` up to `last`."""

    def _read_turns(self, observations: np.ndarray, masks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        observations, masks = self._reader(observations, masks)
        refuse_empty_masks(masks.any(axis=1))
        if self.on_rules is not None:
            for goal_rule, hand_rule in self._reader.rules_shown(observations):
                self.on_rules(observations.shape[1], goal_rule, hand_rule)
        return observations, masks

    def _read(self, planes: np.ndarray, mask: np.ndarray) -> Turn:
        root, moves = workspace()
        if not _read_legal_turn(planes, mask, card_table(self._rules), root, moves):
            raise ValueError("the mask allows a move that is illegal in this observation under the agent's rules")
        digest = hashlib.blake2b(planes.tobytes(), digest_size=8, key=self._seed.to_bytes(8, "big")).digest()
        return Turn(planes, mask, root, moves, np.uint64(int.from_bytes(digest, "big")))

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        observations, masks = self._read_turns(observations, masks)
        actions = np.empty(len(masks), np.int64)
        for first in range(0, len(masks), self._turns_at_once):
            part = slice(first, first + self._turns_at_once)
            actions[part] = self._choose(observations[part], masks[part])
        return actions

    def _choose(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return np.array([self._rank(turn, 1)[0] for turn in map(self._read, observations, masks)])

    def analyse(self, observation: np.ndarray, mask: np.ndarray, top: int = 3) -> list[Advice]:
        """The best moves that the mask allows, best first. To evaluate one move, allow only that one."""
        observations, masks = self._read_turns(np.asarray(observation)[None], np.asarray(mask)[None])
        turn = self._read(observations[0], masks[0])
        actions = self._rank(turn, fields.whole_number(top, "top", 1))
        # The deals that chose a move would flatter it, so its chance comes from others.
        means = self._simulate(turn, actions, -self._deals_for_a_chance, 0) / self._deals_for_a_chance
        return list(map(Advice, actions.tolist(), means[:, CHANCE].tolist(), means[:, SCORE].tolist()))
