"""One game."""

import copy
import threading
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from silvergold_env.engine.kernels import one_game
from silvergold_env.engine.kernels.planning import KEY_BYTES, could_occur
from silvergold_env.engine.observation.versions import OBSERVATION_SHAPES, STATE_SHAPES
from silvergold_env.engine.state import (
    ACTIONS,
    GAME,
    GOAL_RULES,
    HAND_RULES,
    MAX_CARDS,
    MAX_PLAYERS,
    NO_CARD,
    NOBODY,
    OUTCOME,
    PLAYER,
)
from silvergold_env.game import positions, words
from silvergold_env.game.actions import decode_action, read_action
from silvergold_env.game.copying import IndependentCopies
from silvergold_env.game.lookup_tables import card_table, setup_tables
from silvergold_env.game.rules import Rules, RulesLike
from silvergold_env.game.seeds import read_seed
from silvergold_env.io import fields, files

_PLAYERS, _TO_MOVE, _DRAWN = (GAME.fields[name][1] for name in ("players", "to_move", "drawn"))  # type: ignore[index]
_FIRST_SCORE, _SEAT = (GAME.fields["seats"][1] + PLAYER.fields["score"][1]) // 2, PLAYER.itemsize // 2  # type: ignore[index]
_OWN_FIELDS = ("_record", "_rules", "_names", "_cards", "_bytes", "_players", "_shape", "_rewards")
_INT8 = np.dtype(np.int8)


class _Room(threading.local):
    """Where a thread lists actions. Making an array for that would take as long as finding them."""

    def __init__(self) -> None:
        self.actions = np.empty(ACTIONS, np.int16)
        self.numbers = self.actions.data


_room = _Room()


class Game(IndependentCopies):
    """A game of Silver & Gold. The same players, rules and seed always give the same deal.

    Args:
        players: From 1 to 4.
        rules: A preset's name, a YAML file's path or a `Rules`.
        seed: From 0 to 2**64 - 1, or None for a fresh deal.
    """

    def __init__(self, players: int = 2, rules: RulesLike = "standard", seed: int | None = None) -> None:
        rules = Rules.load(rules)
        record = np.frombuffer(bytearray(GAME.itemsize), GAME)
        one_game.deal_game(
            record,
            *setup_tables(rules, fields.whole_number(players, "players", 1, MAX_PLAYERS)),
            np.uint64(read_seed(seed)),
        )
        self._adopt(record, rules, None)

    def _adopt(self, record: np.ndarray, rules: Rules, names: positions.SymbolNames) -> None:
        self._record, self._rules, self._names = record, rules, names
        self._cards = card_table(rules)
        self._bytes = np.frombuffer(record, _INT8).data  # reads a field several times sooner than the record does
        self._players = self._bytes[_PLAYERS]
        self._shape = OBSERVATION_SHAPES[self._rules.version][self._players]
        self._rewards = np.zeros(MAX_PLAYERS)

    @classmethod
    def _of(cls, record: np.ndarray, rules: Rules, names: positions.SymbolNames) -> Self:
        game = cls.__new__(cls)
        game._adopt(record, rules, names)
        return game

    @classmethod
    def _of_bytes(cls, record: bytes | memoryview, rules: Rules, names: positions.SymbolNames) -> Self:
        """Copying a record field by field, as NumPy does, takes ten times as long as copying its bytes."""
        return cls._of(np.frombuffer(bytearray(record), GAME), rules, names)

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def players(self) -> int:
        return self._players

    @property
    def to_move(self) -> int:
        """The mover's seat; once the game is over, the last mover's."""
        return self._bytes[_TO_MOVE]

    @property
    def is_over(self) -> bool:
        return self._bytes[_DRAWN] == NO_CARD

    @property
    def drawn(self) -> str | None:
        """The drawn card's name; None once the game is over."""
        return positions.card_name(self._rules, self._bytes[_DRAWN])

    @property
    def deck_size(self) -> int:
        return int(self._record["deck_size"][0])

    @property
    def finisher(self) -> int | None:
        """The seat that first completed every goal, and so began the last round."""
        seat = int(self._record["finisher"][0])
        return None if seat == NOBODY else seat

    def hand(self, seat: int) -> list[str | None]:
        """The cards in a seat's slots 1 to 3."""
        return [positions.card_name(self._rules, card) for card in self._record["seats"]["hand"][0, self._seat(seat)]]

    def scores(self) -> list[int]:
        """Each seat's score as it stands."""
        return self._bytes.cast("h")[_FIRST_SCORE : _FIRST_SCORE + self._players * _SEAT : _SEAT].tolist()

    def winners(self) -> list[int]:
        """The seats with the top score; none until the game is over."""
        scores = self.scores()
        return [seat for seat, score in enumerate(scores) if score == max(scores)] if self.is_over else []

    def legal_actions(self) -> list[int]:
        """The mover's legal actions in ascending order; none once the game is over."""
        return _room.numbers[: one_game.legal_actions(self._record, self._cards, _room.actions)].tolist()

    def action_mask(self) -> np.ndarray:
        """int8 (2049,): 1 for each of the mover's legal actions."""
        mask = np.empty(ACTIONS, _INT8)
        one_game.action_mask(self._record, self._cards, mask)
        return mask

    def play(self, action: int) -> None:
        """Make a move. An illegal one raises a `ValueError` that says why, and changes nothing."""
        if not one_game.try_move(self._record, self._cards, read_action(action), OUTCOME, self._rewards):
            raise self._refusal(action)

    def exchange(self, cards: Mapping[tuple[int, int], str]) -> None:
        """Decide what was drawn: put the cards in some slots back on the deck, and take named ones from it instead.

        Args:
            cards: A card's name for each `(seat, slot)`, where the mover's slot 0 is the drawn card. If a slot is
                empty or the deck lacks a card, a `ValueError` says so, and nothing changes.
        """
        positions.exchange_cards(self._record[0], self._rules, cards)

    def _try(self, action: int, reward: int) -> bool:
        return one_game.try_move(self._record, self._cards, action, reward, self._rewards)

    def _refusal(self, action: int) -> ValueError:
        objection = self.objection(action)
        return ValueError(f"action {action} ({self.describe(action)}) is illegal: {objection and objection.text}")

    def observe(self, seat: int) -> np.ndarray:
        """int8 (planes, 8, 8): all that a seat may know."""
        planes = np.empty(self._shape, _INT8)
        if type(seat) is not int or not 0 <= seat < self._players:
            seat = self._seat(seat)
        one_game.observe(self._record, self._cards, seat, planes)
        return planes

    def state(self) -> np.ndarray:
        """int8 (planes, 8, 8): seat 0's observation, then the other hands and the order of the deck."""
        planes = np.empty((1, *STATE_SHAPES[self._rules.version][self._players]), np.int8)
        one_game.states(self._record, self._cards, planes)
        return planes[0]

    def _seat(self, seat: int) -> int:
        return fields.whole_number(seat, "seat", 0, self._players - 1)

    def describe(self, action: int) -> str:
        """An action in words, legal or not."""
        return words.describe(self, action)

    def cells(self, action: int) -> list[int]:
        """The cells that an action would cover; none for the strike, an empty slot or a shape off the board."""
        placement = decode_action(action)
        return [] if placement is None else words.covered_cells(self, placement)

    def objection(self, action: int) -> words.Objection | None:
        """Why an action is illegal, or None if it is legal."""
        if self.action_mask()[read_action(action)]:
            return None
        mover = self._record["seats"][0, self.to_move]
        return words.object_to(self, action, int(mover["land"]), int(mover["free"]))

    def clone(self) -> Self:
        """An independent copy."""
        if type(self) is not Game:  # a subclass may have added attributes
            return copy.deepcopy(self)
        return self._of_bytes(self._bytes, self._rules, self._names)

    def key(self) -> bytes:
        """The position as a key for a transposition table of one set of rules. It holds the hidden cards too.

        The names of symbols and the outlines of placed shapes are left out, since they change nothing in play.
        """
        places = KEY_BYTES[self._players]
        return self._record.view(_INT8).take(places[: len(places) - MAX_CARDS + self.deck_size]).tobytes()

    def __eq__(self, other: object) -> bool:
        return self.key() == other.key() and self._rules == other._rules if isinstance(other, Game) else NotImplemented

    __hash__ = object.__hash__  # a game changes, so sets and dicts hold it by identity

    def to_dict(self) -> dict[str, Any]:
        """The whole game, hidden cards too, as data for JSON."""
        return positions.write_position(self._record[0], self._rules, self._names)

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        return cls._of(*positions.read_position(data))

    def save(self, path: files.PathLike) -> None:
        files.write_json(path, self.to_dict())

    @classmethod
    def load(cls, path: files.PathLike) -> Self:
        data = files.read_json(path)
        with fields.within(path):
            return cls.from_dict(data)

    @classmethod
    def from_observation(cls, planes: np.ndarray, rules: RulesLike = "standard", seed: int | None = 0) -> Self:
        """A game that gives this observation, with the unseen cards dealt by `seed`. The observer sits in seat 0."""
        rules, planes = Rules.load(rules), np.asarray(planes)
        if planes.shape not in OBSERVATION_SHAPES[rules.version].values() or planes.dtype.kind not in "iuf":
            shapes = " or ".join(map(str, OBSERVATION_SHAPES[rules.version].values()))
            raise ValueError(f"an observation is numbers of shape {shapes}, not {planes.dtype} of shape {planes.shape}")
        record = np.zeros(1, GAME)
        with np.errstate(invalid="ignore"):  # what the cast changes is refused below
            one_game.rebuild_game(
                np.array(planes, np.int8, order="C"), card_table(rules), np.uint64(read_seed(seed)), record
            )
        options = GOAL_RULES[record["goal_rule"][0]], HAND_RULES[record["hand_rule"][0]]
        if options != (rules.goal_rule, rules.hand_rule):
            raise ValueError("the observation has goal_rule {!r} and hand_rule {!r}: pass its rules".format(*options))
        game = cls._of(record, rules, None)
        if not could_occur(record, game._cards) or not np.array_equal(game.observe(0), planes):
            raise ValueError("no game under these rules gives this observation")
        return game

    def __reduce__(self) -> tuple[Any, ...]:
        added = {key: value for key, value in vars(self).items() if key not in _OWN_FIELDS}  # by a subclass or a user
        return self._of_bytes, (bytes(self._bytes), self._rules, self._names), added or None

    def __repr__(self) -> str:
        turn = "over" if self.is_over else f"seat {self.to_move} to move"
        return f"<Game of {self._players}, {turn}, scores {self.scores()}>"
