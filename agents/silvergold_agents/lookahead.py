"""Choosing among a few moves by playing on in games rebuilt from the observation."""

import abc
import hashlib
from typing import Any

import numpy as np

from silvergold_agents.interface import Advice, read_turns, refuse_empty_masks
from silvergold_agents.moves import read_turn, workspace
from silvergold_env import fields
from silvergold_env.engine.bits import scratch
from silvergold_env.engine.compiler import kernel, routine
from silvergold_env.engine.rebuild import deal_unseen
from silvergold_env.engine.records import Record
from silvergold_env.engine.rewards import share
from silvergold_env.engine.rng import stream
from silvergold_env.engine.turn import is_legal, open_goals
from silvergold_env.rules import Rules, RulesLike
from silvergold_env.seeds import read_seed
from silvergold_env.tables import card_table

# What a simulation says of a seat. Alone, the chance is that of completing every goal, and the margin is the score.
CHANCE, MARGIN, SCORE, PROSPECTS = range(4)


@routine
def add_result(game: Record, seat: int, prospects: np.ndarray) -> None:
    """Add the result of a finished game to a seat's prospects."""
    score, best_other = game.seats[seat].score, -np.inf if game.players > 1 else 0.0
    for other in range(game.players):
        if other != seat:
            best_other = max(best_other, game.seats[other].score)
    prospects[CHANCE] += share(game, seat) if game.players > 1 else open_goals(game.seats[seat]) == 0
    prospects[MARGIN] += score - best_other
    prospects[SCORE] += score


@routine
def imagine(root: np.ndarray, seed: Any, deal: int, game: np.ndarray) -> None:
    """Make `game` the root with one of the deals of its unseen cards. Every move is tried on the same deals."""
    rng = scratch(1, np.uint64)
    rng[0] = stream(seed, deal)
    game[0] = root[0]
    deal_unseen(rng, game[0])


@kernel
def _read_legal_turn(
    planes: np.ndarray, mask: np.ndarray, cards: np.ndarray, root: np.ndarray, moves: np.ndarray
) -> bool:
    read_turn(planes, mask, cards[0], root[0], moves[0])
    legal = True
    for index in range(moves[0].count):
        legal &= is_legal(root[0], cards[0], np.int64(moves[0].action[index]))
    return legal


class LookaheadAgent(abc.ABC):
    """Simulates its best few moves on the same random deals, and drops the worse half after each round.

    The budget is a count of simulations, and the deals depend on the seed and the observation alone, so the same
    question always gets the same answer.
    """

    _margin_weight: float  # a point of margin in chances of winning: it steadies estimates and keeps a won game tidy

    def __init__(self, rules: RulesLike, seed: int | None, candidates: int, simulations: int) -> None:
        self._rules = Rules.load(rules)
        self._seed = read_seed(seed)
        self._candidates = fields.whole_number(candidates, "candidates", 2)
        self._simulations = fields.whole_number(simulations, "the budget", 1)

    @abc.abstractmethod
    def _judge(self, root: np.ndarray, moves: np.ndarray) -> np.ndarray:
        """A first opinion of each move; higher is better."""

    @abc.abstractmethod
    def _simulate(self, root: np.ndarray, actions: np.ndarray, seed: np.uint64, first: int, last: int) -> np.ndarray:
        """(actions, PROSPECTS): the sums over the deals from `first` up to `last`."""

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        observations, masks = read_turns(observations, masks)
        refuse_empty_masks(masks.any(axis=1))
        actions = masks.astype(bool).argmax(axis=1)
        for index in np.flatnonzero(np.count_nonzero(masks, axis=1) > 1):
            actions[index] = self._search(observations[index], masks[index], 1)[0].action
        return actions

    def analyse(self, observation: np.ndarray, mask: np.ndarray, top: int = 3) -> list[Advice]:
        """The best moves that the mask allows, best first. To judge one move, allow only that one."""
        observations, masks = read_turns(np.asarray(observation)[None], np.asarray(mask)[None])
        refuse_empty_masks(masks.any(axis=1))
        return self._search(observations[0], masks[0], fields.whole_number(top, "top", 1))

    def _search(self, planes: np.ndarray, mask: np.ndarray, top: int) -> list[Advice]:
        root, moves = workspace()
        if not _read_legal_turn(planes, mask, card_table(self._rules), root, moves):
            raise ValueError("the mask allows a move that is illegal in this observation under the agent's rules")
        actions = self._shortlist(moves[0], self._judge(root, moves), max(self._candidates, top))
        digest = hashlib.blake2b(planes.tobytes(), digest_size=8, key=self._seed.to_bytes(8, "big")).digest()
        seed = np.uint64(int.from_bytes(digest, "big"))
        rounds, deals = (self._candidates - 1).bit_length(), 0
        totals = np.zeros((len(actions), PROSPECTS))
        while True:
            more = max(self._simulations // (rounds * max(len(actions), 2)), 1)
            totals += self._simulate(root, actions, seed, deals, deals + more)
            deals += more
            kept = max((len(actions) + 1) // 2, top)
            order = np.argsort(-totals[:, CHANCE] - self._margin_weight * totals[:, MARGIN], kind="stable")[:kept]
            actions, totals = actions[order], totals[order]
            if len(actions) <= top:
                means = totals / deals
                return [Advice(int(a), float(m[CHANCE]), float(m[SCORE])) for a, m in zip(actions, means, strict=True)]

    @staticmethod
    def _shortlist(moves: Record, opinions: np.ndarray, length: int) -> np.ndarray:
        """The best actions, without those that only take an equal card from another hand slot."""
        distinct: dict[tuple[int, int, int], int] = {}
        for index in np.argsort(-opinions, kind="stable"):
            distinct.setdefault(
                (moves["cells"][index], moves["card"][index], moves["from_hand"][index]), moves["action"][index]
            )
            if len(distinct) == length:
                break
        return np.array(list(distinct.values()), np.int64)
