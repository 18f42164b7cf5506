"""What a rendering shows, whether as text or as a picture."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from silvergold_env.engine.bits import CELLS
from silvergold_env.engine.kernels import one_game
from silvergold_env.game.game import Game
from silvergold_env.game.shapes import CELL_NAMES
from silvergold_env.io import fields


class Card(NamedTuple):
    name: str
    drawing: str


FACE_DOWN = Card("?", "")


class Goal(NamedTuple):
    name: str
    number: int
    progress: int
    drawing: str | None  # of its card, under `collect`

    @property
    def points(self) -> int:
        return one_game.goal_points(self.number, self.progress)


class ShownSeat(NamedTuple):
    name: str
    score: int
    standing: str  # "to move", "finisher", "winner" or ""
    island: str  # a mark for each cell, as in a game's JSON
    placed: tuple[tuple[int, ...], ...]
    highlight: tuple[int, ...]
    goals: tuple[Goal, ...]
    slots: tuple[Card | None, ...]  # only the mover has a card in slot 0
    strikes: int


class Scene(NamedTuple):
    status: str
    deck_size: int
    seats: tuple[ShownSeat, ...]


def read_scene(game: Game, names: Sequence[str] | None, viewer: int | None, highlight: Iterable[int]) -> Scene:
    if names is None:
        names = [f"player_{seat}" for seat in range(game.players)]
    names = [_one_line(name) for name in fields.sequence(names, "names", game.players, game.players)]
    if viewer is not None:
        viewer = fields.whole_number(viewer, "seat", 0, game.players - 1)
    marked = tuple(sorted({fields.whole_number(cell, "a highlighted cell", 0, CELLS - 1) for cell in highlight}))
    last_mover = game.to_move if game.is_over else (game.to_move - 1) % game.players
    seats = []
    for seat, player in enumerate(game.to_dict()["players"]):
        hand = [_card(game, name, viewer in (None, seat)) for name in player["hand"]]
        seats.append(
            ShownSeat(
                name=names[seat],
                score=game.scores()[seat],
                standing=_standing(game, seat),
                island="".join(player["island"]),
                placed=tuple(tuple(map(CELL_NAMES.index, shape)) for shape in player["placed"]),
                highlight=marked if seat == last_mover else (),
                goals=tuple(_goal(game, goal) for goal in player["goals"]),
                slots=(_card(game, game.drawn if seat == game.to_move else None, True), *hand),
                strikes=player["strikes"],
            )
        )
    return Scene(_status(game, names), game.deck_size, tuple(seats))


def _one_line(name: object) -> str:
    """A name with no control characters, which a terminal would obey."""
    joiners = "\u200c\u200d"  # ordinary spelling in Persian and other scripts
    return "".join(letter if letter.isprintable() or letter in joiners else " " for letter in str(name)).strip()


def _card(game: Game, name: str | None, face_up: bool) -> Card | None:
    if name is None:
        return None
    return Card(_one_line(name), game.rules.cards[name]) if face_up else FACE_DOWN


def _goal(game: Game, goal: Mapping[str, Any]) -> Goal:
    drawing = game.rules.cards[goal["name"]] if game.rules.goal_rule == "collect" else None
    return Goal(_one_line(goal["name"]), goal["number"], goal["progress"], drawing)


def _standing(game: Game, seat: int) -> str:
    if game.players > 1 and seat in game.winners():
        return "winner"
    if seat == game.finisher:
        return "finisher"
    return "to move" if seat == game.to_move and not game.is_over else ""


def _status(game: Game, names: Sequence[str]) -> str:
    if not game.is_over:
        stage = "Last turn: " if game.deck_size == 0 else "Last round: " if game.finisher is not None else ""
        return f"{stage}{names[game.to_move]} to move"
    if game.players == 1:
        return f"Game over: {names[0]} scores {game.scores()[0]}"
    *others, last = (names[seat] for seat in game.winners())
    return f"Game over: {', '.join(others)} and {last} share the win" if others else f"Game over: {last} wins"
