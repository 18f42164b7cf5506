"""Moves in words. The engine decides what is legal; this only finds the reason to give."""

from typing import NamedTuple, Protocol

import numpy as np

from silvergold_env.engine.bits import SIDE
from silvergold_env.engine.state import DRAWN_SLOT
from silvergold_env.game.actions import Placement, decode_action, encode_action
from silvergold_env.game.rules import Rules
from silvergold_env.game.shapes import CELL_NAMES, corner_cells, lowest_orientation, oriented

_TURNS = ("", "turned right", "turned half round", "turned left")
_REASONS = {
    "game_over": "the game is over",
    "card_fits": "a strike is not allowed, since {card} fits",
    "empty_slot": "slot {slot} is empty",
    "drawn_only": "only the drawn card may be placed under these rules",
    "off_board": "reaches off the board",
    "covers_sea": "covers sea at {cell}",
    "overlaps": "overlaps an earlier shape at {cell}",
    "not_touching": "touches no earlier shape",
    "repeats_orientation": "repeats a lower orientation; the same placement is action {action}",
}


class Position(Protocol):
    """What these functions read of a `Game`."""

    @property
    def rules(self) -> Rules: ...
    @property
    def to_move(self) -> int: ...
    @property
    def drawn(self) -> str | None: ...
    def hand(self, seat: int) -> list[str | None]: ...
    def action_mask(self) -> np.ndarray: ...


class Objection(NamedTuple):
    """Why a move is illegal: a `kind` for programs, a `text` for people, and the cell at fault if there is one."""

    kind: str
    text: str
    cell: int | None = None


def _objection(kind: str, cell: int | None = None, **details: object) -> Objection:
    return Objection(kind, _REASONS[kind].format(cell=CELL_NAMES[cell or 0], **details), cell)


def card_of(game: Position, slot: int) -> str | None:
    return game.drawn if slot == DRAWN_SLOT else game.hand(game.to_move)[slot - 1]


def covered_cells(game: Position, placement: Placement) -> list[int]:
    """The cells under a placement; none if its slot is empty or it reaches off the board."""
    card = card_of(game, placement.slot)
    if card is None:
        return []
    grid = oriented(game.rules.cards[card], placement.orientation)
    if placement.row + grid.shape[0] > SIDE or placement.column + grid.shape[1] > SIDE:
        return []
    return [placement.position + cell for cell in corner_cells(grid)]


def describe(game: Position, action: int) -> str:
    placement = decode_action(action)
    if placement is None:
        return f"take a strike and discard {game.drawn}" if game.drawn else "take a strike"
    card = card_of(game, placement.slot) or "card"
    source = f"the drawn {card}" if placement.slot == DRAWN_SLOT else f"{card} from slot {placement.slot}"
    turn = " and ".join(
        filter(None, ("mirrored" if placement.orientation >= 4 else "", _TURNS[placement.orientation % 4]))
    )
    cells = " ".join(CELL_NAMES[cell] for cell in covered_cells(game, placement))
    where = f"on {cells}" if cells else f"with its corner at {CELL_NAMES[placement.position]}"
    return f"place {source}, {turn}, {where}" if turn else f"place {source} {where}"


def object_to(game: Position, action: int, land: int, free: int) -> Objection:
    """The reason why an action that the engine refuses is illegal."""
    if game.drawn is None:
        return _objection("game_over")
    placement = decode_action(action)
    if placement is None:
        fitting = decode_action(int(game.action_mask().argmax()))
        return _objection("card_fits", card=fitting and card_of(game, fitting.slot))
    card = card_of(game, placement.slot)
    if card is None:
        return _objection("empty_slot", slot=placement.slot)
    if placement.slot != DRAWN_SLOT and game.rules.hand_rule == "drawn":
        return _objection("drawn_only")
    cells = covered_cells(game, placement)
    if not cells:
        return _objection("off_board")
    for kind, allowed in (("covers_sea", land), ("overlaps", free)):
        for cell in cells:
            if not allowed >> cell & 1:
                return _objection(kind, cell)
    drawing = game.rules.cards[card]
    lowest = lowest_orientation(drawing, oriented(drawing, placement.orientation))
    same = encode_action(placement.slot, lowest, placement.position)
    return _objection("repeats_orientation", action=same) if game.action_mask()[same] else _objection("not_touching")
