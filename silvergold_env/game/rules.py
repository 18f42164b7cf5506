"""The options of the game, its presets, and users' own rules."""

import dataclasses
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeAlias

from silvergold_env.engine.bits import CELLS
from silvergold_env.engine.observation.versions import LAYOUTS
from silvergold_env.engine.state import (
    GOAL_RULES,
    HAND_RULES,
    HAND_SIZE,
    MAX_CARDS,
    MAX_COUNT,
    MAX_GOALS,
    MAX_PLAYERS,
    MAX_SHAPES,
)
from silvergold_env.game.shapes import SHAPES, read_drawing, read_island
from silvergold_env.io import fields, files

VERSION = 0  # of rules that name none, whatever versions come after it
SYMBOLS = {"star": 3, "triangle": 4, "square": 5, "circle": 6, "diamond": 7, "moon": 8, "heart": 9, "crown": 10}
_LAND = 54
_MAY_BE_NULL = ("shapes", "land", "islands")
_GOALS: dict[str, Any] = {"cover": SYMBOLS, "collect": (1, 2, 2, 3, 3)}
_DECKS = {
    "cover": dict(zip(SHAPES, (3, 4, 5, 4, 6, 5, 5, 5, 3, 3, 3, 2, 2), strict=True)),
    "collect": {"I2": 7, "I3": 7, "L3": 7, "O4": 6, "T4": 6, "S4": 6, "L4": 6, "X5": 5},
}
_CARDS_A_PLAYER = HAND_SIZE + 2  # a hand, a drawn card and an earned one: with fewer, someone might never move


class FrozenMapping(Mapping[str, Any]):
    """A mapping that can be hashed and pickled. Order counts between two of them, as the goals' order does."""

    def __init__(self, items: Mapping[str, Any]) -> None:
        self._items = dict(items)

    def __getitem__(self, key: str) -> Any:
        return self._items[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, FrozenMapping):
            return list(self._items.items()) == list(other._items.items())
        return self._items == other

    def __hash__(self) -> int:
        return hash(tuple(self._items.items()))

    def __repr__(self) -> str:
        return repr(self._items)


@dataclasses.dataclass(frozen=True, init=False, repr=False)
class Rules:
    """The rules of a game. A field that is left out takes the default for the `goal_rule`.

    Args:
        goal_rule: `"cover"` or `"collect"`.
        hand_rule: `"reserve"`, `"choose"` or `"drawn"`.
        first_player: A seat, or `"random"`.
        shapes: Names and drawings of cards to add to the built-in ones.
        deck: The copies of each card. It replaces the whole deck.
        goals: Under `cover`, names and numbers. Under `collect`, a list of numbers.
        land: The cells of a random island.
        islands: In place of `land`, drawn islands, of which each seat gets one at random.
        version: The version of the observation's layout.
    """

    goal_rule: str
    hand_rule: str
    first_player: int | str
    shapes: Mapping[str, str]
    deck: Mapping[str, int]
    goals: Mapping[str, int] | tuple[int, ...]
    land: int | None
    islands: tuple[tuple[str, ...], ...] | None
    version: int

    def __init__(
        self,
        *,
        goal_rule: str = "cover",
        hand_rule: str = "reserve",
        first_player: int | str = 0,
        shapes: Mapping[str, str] | None = None,
        deck: Mapping[str, int] | None = None,
        goals: Mapping[str, int] | Sequence[int] | None = None,
        land: int | None = None,
        islands: Sequence[Sequence[str]] | None = None,
        version: int = VERSION,
    ) -> None:
        own = vars(self)
        own["version"] = fields.whole_number(version, "version")
        if self.version >= len(LAYOUTS):
            raise ValueError(f"version {self.version} of the rules is from a newer release: upgrade silvergold")
        own["goal_rule"] = fields.choice(goal_rule, "goal_rule", GOAL_RULES)
        own["hand_rule"] = fields.choice(hand_rule, "hand_rule", HAND_RULES)
        own["first_player"] = _read_first_player(first_player)
        own["shapes"] = _read_shapes({} if shapes is None else shapes)
        own["deck"] = _read_deck(_DECKS[self.goal_rule] if deck is None else deck, self.cards)
        own["goals"] = _read_goals(_GOALS[self.goal_rule] if goals is None else goals, self.goal_rule, len(self.deck))
        symbols = list(self.goals.items()) if isinstance(self.goals, Mapping) else []
        if islands is not None and land is not None:
            raise ValueError("give land or islands, not both")
        own["islands"] = None if islands is None else _read_islands(islands, symbols)
        own["land"] = _read_land(_LAND if land is None else land, symbols) if islands is None else None

    @property
    def cards(self) -> Mapping[str, str]:
        """The drawing of every card by its name. A card's number in an observation is its place here."""
        return {**SHAPES, **self.shapes}

    @property
    def preset(self) -> str | None:
        """The name of the preset that these rules equal, if any."""
        return next((name for name, rules in PRESETS.items() if rules == self), None)

    def check_players(self, players: int) -> int:
        """The number of players as an int, if so many can play by these rules."""
        players = fields.whole_number(players, "players", 1, MAX_PLAYERS)
        if (cards := sum(self.deck.values())) < _CARDS_A_PLAYER * players:
            raise ValueError(
                f"a deck of {cards} cards is too small for {players} players: "
                f"with fewer than {_CARDS_A_PLAYER} cards a player, someone might never move"
            )
        if isinstance(self.first_player, int) and self.first_player >= players:
            raise ValueError(f"first_player is seat {self.first_player}, but the seats are 0 to {players - 1}")
        return players

    def to_dict(self) -> dict[str, Any]:
        """Every field, as JSON or YAML holds it."""
        return {field.name: _plain(getattr(self, field.name)) for field in dataclasses.fields(self)}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Rules":
        given = fields.keyed(data, "the rules", (field.name for field in dataclasses.fields(cls)))
        for key, value in given.items():
            if value is None and key not in _MAY_BE_NULL:
                raise ValueError(f"{key} has no value: give one, or leave the key out for its default")
        return cls(**given)

    @classmethod
    def load(cls, rules: "RulesLike") -> "Rules":
        """Rules from a `Rules`, a preset's name, a YAML file's path or a mapping of the fields."""
        if isinstance(rules, Rules):
            return rules
        if isinstance(rules, str) and rules in PRESETS:
            return PRESETS[rules]
        if isinstance(rules, Mapping):
            return cls.from_dict(rules)
        if name := fields.match(rules, PRESETS):
            return PRESETS[name]
        if not isinstance(rules, str | os.PathLike):
            raise ValueError(f"rules must be a Rules, a preset's name or a YAML file's path, not {fields.quote(rules)}")
        if not Path(rules).suffix and not os.path.isfile(files.expanded(rules)):  # noqa: PTH113 (any length)
            raise ValueError(f"no preset or file is named {fields.quote(str(rules))}; {fields.suggest(rules, PRESETS)}")
        data = files.read_yaml(rules)
        with fields.within(rules):
            return cls.from_dict({} if data is None else data)

    def __repr__(self) -> str:
        defaults = Rules(goal_rule=self.goal_rule).to_dict() | {"goal_rule": GOAL_RULES[0]}
        given = {key: repr(value) for key, value in self.to_dict().items() if value is not None}
        changed = (f"{key}={text}" for key, text in given.items() if text != repr(defaults[key]))  # order counts
        return f"Rules({', '.join(changed)})"


RulesLike: TypeAlias = Rules | str | os.PathLike[str] | Mapping[str, Any]


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    return [_plain(item) for item in value] if isinstance(value, tuple) else value


def _read_first_player(value: Any) -> int | str:
    try:
        return fields.match(value, ["random"]) or fields.whole_number(value, "first_player", 0, MAX_PLAYERS - 1)
    except ValueError:
        seats = f"a seat from 0 to {MAX_PLAYERS - 1}"
        raise ValueError(f"first_player must be {seats} or 'random', not {fields.quote(value)}") from None


def _read_shapes(value: Any) -> FrozenMapping:
    shapes: dict[str, str] = {}
    if len(SHAPES) + len(fields.mapping(value, "shapes")) > MAX_SHAPES:
        raise ValueError(
            f"shapes: the limit is {MAX_SHAPES}, so at most {MAX_SHAPES - len(SHAPES)} beside the built-in ones"
        )
    for key, drawing in value.items():
        name = fields.label(key, "a shape's name")
        with fields.within(f"shapes: {name}"):
            if fields.match(name, [*SHAPES, *shapes]):
                raise ValueError("another shape has that name")
            shapes[name] = read_drawing(drawing)
    return FrozenMapping(dict(sorted(shapes.items())))


def _read_deck(value: Any, cards: Mapping[str, str]) -> FrozenMapping:
    with fields.within("deck"):
        given = fields.keyed(value, "it", cards, noun="card")
        copies = {name: fields.whole_number(given.get(name, 0), name, 0, MAX_CARDS) for name in cards}
        if (total := sum(copies.values())) > MAX_CARDS:
            raise ValueError(f"it has {total} cards, and the limit is {MAX_CARDS}")
        if total < _CARDS_A_PLAYER:
            raise ValueError(f"it has {total} cards, and a game needs {_CARDS_A_PLAYER} cards a player")
    return FrozenMapping({name: number for name, number in copies.items() if number})


def _read_goals(value: Any, goal_rule: str, kinds_of_card: int) -> FrozenMapping | tuple[int, ...]:
    if goal_rule == "collect":
        numbers = fields.sequence(value, "under collect, goals", 1, MAX_GOALS)
        if len(numbers) > kinds_of_card:
            raise ValueError(
                f"goals: {len(numbers)} goals need as many different cards, but the deck has {kinds_of_card}"
            )
        return tuple(fields.whole_number(number, "a goal's number", 1, MAX_COUNT) for number in numbers)
    fields.sequence(list(fields.mapping(value, "under cover, goals")), "goals", 1, MAX_GOALS)
    with fields.within("goals"):
        names = [read_symbol(name) for name in value]
        given = fields.keyed(value, "it", names, noun="goal")
        return FrozenMapping({name: fields.whole_number(given[name], name, 1, CELLS) for name in names})


def read_symbol(value: Any) -> str:
    """A goal's name under `cover`: one of the eight symbols, or a name of the user's own."""
    return fields.match(value, SYMBOLS) or fields.label(value, "a goal's name")


def _read_land(value: Any, symbols: list[tuple[str, int]]) -> int:
    land = fields.whole_number(value, "land", 1, CELLS)
    if (printed := sum(number for _, number in symbols)) > land:
        raise ValueError(f"there are more symbols than land: the goals need {printed} cells, and land is {land}")
    return land


def _read_islands(value: Any, symbols: list[tuple[str, int]]) -> tuple[tuple[str, ...], ...]:
    islands = []
    for number, island in enumerate(fields.sequence(value, "islands", 1), 1):
        with fields.within(f"islands: number {number}"):
            islands.append(read_island(island, symbols))
    return tuple(islands)


PRESETS: Mapping[str, Rules] = MappingProxyType(
    {
        "standard": Rules(),
        "rulebook": Rules(hand_rule="drawn"),
        "choose": Rules(hand_rule="choose"),
        "collect": Rules(goal_rule="collect"),
        "tight": Rules(land=sum(SYMBOLS.values())),
    }
)
