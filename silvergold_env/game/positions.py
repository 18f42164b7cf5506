"""A game record by the names of its cards and goals: as JSON data and back, and with other cards in its slots."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from silvergold_env.engine.kernels import one_game
from silvergold_env.engine.state import (
    DRAWN_SLOT,
    GAME,
    GOAL_RULES,
    HAND_RULES,
    HAND_SIZE,
    MAX_CARDS,
    MAX_COUNT,
    MAX_GOALS,
    MAX_PLAYERS,
    MAX_SHAPES,
    NO_CARD,
    NOBODY,
    SLOTS,
    Record,
)
from silvergold_env.game.actions import cell_number
from silvergold_env.game.rules import PRESETS, SYMBOLS, Rules, read_symbol
from silvergold_env.game.shapes import CELL_NAMES, board_of, island_boards, island_rows, joins, pieces, read_island
from silvergold_env.io import fields

FORMAT = 1
SymbolNames: TypeAlias = tuple[tuple[str, ...], ...] | None  # for each seat; None where they are the rules' own

_REQUIRED = ("format", "rules", "to_move", "drawn", "deck", "players")


def card_name(rules: Rules, card: int) -> str | None:
    return None if card == NO_CARD else list(rules.cards)[card]


def write_position(game: Record, rules: Rules, names: SymbolNames, with_rules: bool = True) -> dict[str, Any]:
    cards = list(rules.cards)
    return {
        "format": FORMAT,
        **({"rules": rules.to_dict()} if with_rules else {}),
        "to_move": int(game["to_move"]),
        "finisher": None if game["finisher"] == NOBODY else int(game["finisher"]),
        "drawn": card_name(rules, game["drawn"]),
        "deck": [cards[card] for card in game["deck"][: game["deck_size"]][::-1]],
        "players": [
            _write_player(game["seats"][seat], rules, names[seat] if names else None) for seat in range(game["players"])
        ],
    }


def _write_player(player: Record, rules: Rules, names: tuple[str, ...] | None) -> dict[str, Any]:
    # An observation does not name its symbols, and a typed position may have more of them than its rules.
    symbols: Any = names or list(dict.fromkeys([*rules.goals, *SYMBOLS]))
    covered = int(player["land"] & ~player["free"])
    return {
        "island": island_rows(player["land"], player["symbols"]),
        "goals": [
            {
                "name": card_name(rules, player["goal_card"][goal]) or symbols[goal],
                "number": int(player["number"][goal]),
                "progress": int(player["progress"][goal]),
            }
            for goal in np.flatnonzero(player["number"])
        ],
        "hand": [card_name(rules, card) for card in player["hand"]],
        "strikes": int(player["strikes"]),
        "placed": [
            [CELL_NAMES[cell] for cell in piece]
            for piece in pieces(covered, int(player["joined_right"]), int(player["joined_down"]))
        ],
    }


def read_stored_rules(value: Any) -> Rules:
    """Rules inside a stored file: their fields or a preset's name, and never a path."""
    if isinstance(value, Rules):
        return value
    with fields.within("rules"):
        return PRESETS[fields.choice(value, "preset", PRESETS)] if isinstance(value, str) else Rules.from_dict(value)


def read_position(data: Mapping[str, Any]) -> tuple[np.ndarray, Rules, SymbolNames]:
    if "format" in fields.mapping(data, "a game"):
        fields.format_number(data["format"], FORMAT)
    if "start" in data and "actions" in data:
        raise ValueError("it is a replay, not a game")
    given = fields.keyed(data, "the game", (*_REQUIRED, "finisher"), _REQUIRED)
    fields.format_number(given["format"], FORMAT)
    rules = read_stored_rules(given["rules"])
    records = np.zeros(1, GAME)
    game = records[0]
    players = fields.sequence(given["players"], "players", 1, MAX_PLAYERS)
    game["players"] = len(players)
    game["goal_rule"], game["hand_rule"] = GOAL_RULES.index(rules.goal_rule), HAND_RULES.index(rules.hand_rule)
    game["to_move"] = fields.whole_number(given["to_move"], "to_move", 0, len(players) - 1)
    game["drawn"] = NO_CARD if given["drawn"] is None else _read_card(given["drawn"], "drawn", rules)
    deck = [_read_card(name, "deck", rules) for name in fields.sequence(given["deck"], "deck", 0, MAX_CARDS)]
    game["deck_size"] = len(deck)
    game["deck"][: len(deck)] = deck[::-1]
    names = []
    for seat, player in enumerate(players):
        with fields.within(f"players[{seat}]"):
            names.append(_read_player(player, rules, game["seats"][seat]))
    hidden = _hidden_cards(game)
    if (cards := len(hidden) + (given["drawn"] is not None)) > MAX_CARDS:
        raise ValueError(f"the game has {cards} cards, and the limit is {MAX_CARDS}")
    game["hidden"] = np.bincount(hidden, minlength=MAX_SHAPES)
    game["finisher"] = _read_finisher(given.get("finisher"), game)
    return records, rules, tuple(names)


def _read_card(value: Any, key: str, rules: Rules) -> int:
    cards = list(rules.cards)
    with fields.within(key):
        return cards.index(fields.choice(value, "card", cards))


def exchange_cards(game: Record, rules: Rules, cards: Mapping[tuple[int, int], str]) -> None:
    """See `Game.exchange`."""
    slots = np.full((game["players"], SLOTS), NO_CARD)
    slots[:, 1:], slots[game["to_move"], DRAWN_SLOT] = game["seats"]["hand"][: len(slots)], game["drawn"]
    deck = game["deck"][: game["deck_size"]].tolist()[::-1]
    filled = {(seat, slot) for seat, slot in np.argwhere(slots != NO_CARD).tolist()}
    for place in fields.mapping(cards, "cards"):
        if place not in filled:
            raise ValueError(f"{fields.quote(place)} is not the (seat, slot) of a card")
        deck.insert(0, int(slots[place]))
    for place, name in cards.items():
        slots[place] = card = _read_card(name, "cards", rules)
        if card not in deck:
            raise ValueError(f"the deck holds too few of {name}")
        deck.remove(card)
    game["deck"][: len(deck)] = deck[::-1]
    game["seats"]["hand"][: len(slots)], game["drawn"] = slots[:, 1:], slots[game["to_move"], DRAWN_SLOT]
    game["hidden"] = np.bincount(_hidden_cards(game), minlength=MAX_SHAPES)


def _hidden_cards(game: Record) -> np.ndarray:
    hands = game["seats"]["hand"][: game["players"]]
    return np.concatenate([game["deck"][: game["deck_size"]], hands[hands != NO_CARD]])


def _read_finisher(value: Any, game: Record) -> int:
    seats = game["seats"][: game["players"]]
    finished = (seats["progress"] == seats["number"]).all(axis=1)
    finisher = NOBODY if value is None else fields.whole_number(value, "finisher", 0, len(seats) - 1)
    if finisher == NOBODY and finished.any():
        raise ValueError(f"finisher is missing, though seat {finished.argmax()} has completed every goal")
    if finisher != NOBODY and not finished[finisher]:
        raise ValueError(f"finisher is seat {finisher}, who has not completed every goal")
    over = game["drawn"] == NO_CARD
    if not over and finisher == game["to_move"]:
        raise ValueError("to_move is the finisher, who never moves again")
    if over and game["deck_size"] and finisher != (game["to_move"] + 1) % len(seats):
        raise ValueError("drawn is null, but the game is not over: the deck has cards and no last round has ended")
    return finisher


def _read_player(value: Any, rules: Rules, player: Record) -> tuple[str, ...]:
    """Fill a player's record, and return the names of the goals."""
    given = fields.keyed(value, "the player", ("island", "goals", "hand", "strikes", "placed"), ("island", "goals"))
    covers = rules.goal_rule == "cover"
    goals = [
        fields.keyed(goal, "a goal", ("name", "number", "progress"), ("name", "number"))
        for goal in fields.sequence(given["goals"], "goals", 1, MAX_GOALS)
    ]
    names = [
        read_symbol(goal["name"]) if covers else fields.choice(goal["name"], "card", rules.cards) for goal in goals
    ]
    if len(set(names)) < len(names):
        raise ValueError(f"two goals have the same name: {', '.join(names)}")
    numbers = [fields.whole_number(goal["number"], "a goal's number", 1, MAX_COUNT) for goal in goals]
    land, symbols = island_boards(
        read_island(given["island"], list(zip(names, numbers, strict=True)) if covers else [])
    )
    covered = _read_placed(given.get("placed", []), land, player)
    player["land"], player["free"], player["symbols"] = land, land & ~covered, symbols
    player["goal_card"] = player["hand"] = NO_CARD
    for index, (goal, name, number) in enumerate(zip(goals, names, numbers, strict=True)):
        on_island = (symbols[index] & covered).bit_count()
        progress = fields.whole_number(goal.get("progress", on_island), f"the progress of {name}", 0, number)
        if covers and progress != on_island:
            raise ValueError(
                f"the progress of {name} is {progress}, but the placed shapes cover {on_island} of its cells"
            )
        player["number"][index], player["progress"][index] = number, progress
        player["goal_card"][index] = NO_CARD if covers else _read_card(name, "goals", rules)
        player["score"] += one_game.goal_points(number, progress)
    for place, card in enumerate(fields.sequence(given.get("hand", []), "hand", 0, HAND_SIZE)):
        player["hand"][place] = NO_CARD if card is None else _read_card(card, "hand", rules)
    player["strikes"] = fields.whole_number(given.get("strikes", 0), "strikes", 0, MAX_COUNT)
    return tuple(names)


def _read_placed(value: Any, land: int, player: Record) -> int:
    covered = 0
    for shape in fields.sequence(value, "placed"):
        with fields.within("placed"):
            cells = [cell_number(name) for name in fields.sequence(shape, "a shape", 1, len(CELL_NAMES))]
            for cell in cells:
                if not (land & ~covered) >> cell & 1:
                    raise ValueError(f"{CELL_NAMES[cell]} is sea, or is covered twice")
                covered |= board_of([cell])
        for field, board in zip(("joined_right", "joined_down"), joins(cells), strict=True):
            player[field] |= np.uint64(board)
    return covered
