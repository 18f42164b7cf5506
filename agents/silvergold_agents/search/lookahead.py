"""Choosing among a few moves by playing on in games rebuilt from the observation."""

import abc
import hashlib
from typing import Any, NamedTuple

import numpy as np

from silvergold_agents.features.move_list import read_turn, workspace
from silvergold_agents.interface import Advice, read_turns, refuse_empty_masks
from silvergold_env.engine.deal import deal_unseen
from silvergold_env.engine.jit.compiler import kernel, routine, widened
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.engine.jit.simd import load, total, where_any
from silvergold_env.engine.rewards import share
from silvergold_env.engine.rng import stream
from silvergold_env.engine.state import DRAWN_SLOT, HAND_SIZE, RESERVE, STRIKE, Record
from silvergold_env.engine.turn import card_in, cells_of, hand_size, is_legal, open_goals, play, progress_after, slot_of
from silvergold_env.game.lookup_tables import card_table
from silvergold_env.game.rules import Rules, RulesLike
from silvergold_env.game.seeds import read_seed
from silvergold_env.io import fields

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


@routine
def play_in_step(game: Record, cards: Record, action: int) -> None:
    """Play, with earned cards taken from the bottom of the imagined deck.

    The deck is shuffled, so that changes no odds. But whichever move is being tried, the same cards are then drawn
    on the same turns, and luck cancels out of the comparison.
    """
    if action != STRIKE:
        mover, slot = game.seats[game.to_move], slot_of(action)
        card = card_in(game, widened(game.to_move), slot)
        progress = progress_after(mover, game.goal_rule, card, cells_of(cards, card, action))
        completed = open_goals(mover) - total(where_any(load(mover.number, 0) - progress) & 1)
        room = HAND_SIZE - hand_size(mover) + (slot != DRAWN_SLOT and game.hand_rule == RESERVE)
        for _ in range(min(completed, room, game.deck_size)):
            bottom = game.deck[0]
            for place in range(1, game.deck_size):
                game.deck[place - 1] = game.deck[place]
            game.deck[game.deck_size - 1] = bottom
    play(game, cards, action)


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
    seed: np.uint64  # of the imagined deals

    @property
    def actions(self) -> np.ndarray:
        return self.moves[0]["action"][: self.moves[0]["count"]]

    def shortlist(self, opinions: np.ndarray, length: int) -> np.ndarray:
        """The actions of the highest opinion, without those that only take an equal card from another hand slot."""
        moves, distinct = self.moves[0], {}  # type: ignore[var-annotated]
        for index in np.argsort(-opinions, kind="stable"):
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

    def __init__(self, rules: RulesLike, seed: int | None, deals_for_a_chance: int) -> None:
        self._rules = Rules.load(rules)
        self._seed = read_seed(seed)
        self._deals_for_a_chance = deals_for_a_chance

    @abc.abstractmethod
    def _rank(self, turn: Turn, top: int) -> np.ndarray:
        """The best actions, best first."""

    @abc.abstractmethod
    def _simulate(self, turn: Turn, actions: np.ndarray, first: int, last: int) -> np.ndarray:
        """(actions, PROSPECTS): the sums over the deals from `first` up to `last`."""

    def _read(self, planes: np.ndarray, mask: np.ndarray) -> Turn:
        root, moves = workspace()
        if not _read_legal_turn(planes, mask, card_table(self._rules), root, moves):
            raise ValueError("the mask allows a move that is illegal in this observation under the agent's rules")
        digest = hashlib.blake2b(planes.tobytes(), digest_size=8, key=self._seed.to_bytes(8, "big")).digest()
        return Turn(planes, mask, root, moves, np.uint64(int.from_bytes(digest, "big")))

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        observations, masks = read_turns(observations, masks)
        refuse_empty_masks(masks.any(axis=1))
        turns = map(self._read, observations, masks)
        return np.array([self._rank(turn, 1)[0] for turn in turns], np.int64)

    def analyse(self, observation: np.ndarray, mask: np.ndarray, top: int = 3) -> list[Advice]:
        """The best moves that the mask allows, best first. To judge one move, allow only that one."""
        from scipy.optimize import isotonic_regression

        observations, masks = read_turns(np.asarray(observation)[None], np.asarray(mask)[None])
        refuse_empty_masks(masks.any(axis=1))
        turn = self._read(observations[0], masks[0])
        actions = self._rank(turn, fields.whole_number(top, "top", 1))
        # The deals that chose a move would flatter it, so its chance comes from others.
        means = self._simulate(turn, actions, -self._deals_for_a_chance, 0) / self._deals_for_a_chance
        # Where those put two moves in the other order, they cannot be told apart, and share their mean.
        chances = isotonic_regression(means[:, CHANCE], increasing=False).x
        return [
            Advice(*advice) for advice in zip(actions.tolist(), chances.tolist(), means[:, SCORE].tolist(), strict=True)
        ]

    def _halve(self, turn: Turn, actions: np.ndarray, budget: int, margin_weight: float) -> np.ndarray:
        """The actions, best first: all are tried on the same deals, and the worse half is dropped after each round.

        `margin_weight` is a point of margin in chances of winning. It steadies estimates and keeps a won game tidy.
        """
        actions, totals = actions.copy(), np.zeros((len(actions), PROSPECTS))
        racing, rounds, deals = len(actions), (len(actions) - 1).bit_length(), 0
        while racing > 1:
            more = max(budget // (rounds * racing), 1)
            totals[:racing] += self._simulate(turn, actions[:racing], deals, deals + more)
            order = np.argsort(-totals[:racing, CHANCE] - margin_weight * totals[:racing, MARGIN], kind="stable")
            actions[:racing], totals[:racing] = actions[order], totals[order]
            racing, deals = (racing + 1) // 2, deals + more
        return actions
