"""A move typed in short words: which card, which way round, and where."""

from silvergold_app.orientations import Orientation, orientations
from silvergold_env import STRIKE, Game, cell_name, cell_number, decode_action, encode_action
from silvergold_env.engine.bits import SIDE
from silvergold_env.engine.state import DRAWN_SLOT, SLOTS
from silvergold_env.game.shapes import CELL_NAMES, oriented
from silvergold_env.game.words import card_of
from silvergold_env.io import fields

_SLOTS = {"d": DRAWN_SLOT, "drawn": DRAWN_SLOT, **{str(slot): slot for slot in range(SLOTS)}}
_QUARTER_TURNS = {"r": 1, "right": 1, "turn": 1, "l": 3, "left": 3}


class Aim:
    """The mover's choice so far. `cell` is where the shape's first square, in reading order, lies."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._fits = [action for action in game.legal_actions() if action != STRIKE]
        first = decode_action(self._fits[0]) if self._fits else None
        self.slot, self.orientation = first.slot if first else DRAWN_SLOT, 0
        self.cell: int | None = None

    @property
    def _drawing(self) -> str:
        return self._game.rules.cards[card_of(self._game, self.slot) or ""]

    @property
    def _shape(self) -> Orientation:
        return orientations(self._drawing)[self.orientation]

    @property
    def drawing(self) -> str:
        """The card as it now lies."""
        grid = oriented(self._drawing, self.orientation)
        return "/".join("".join("#" if square else "." for square in row) for row in grid)

    @property
    def action(self) -> int | None:
        """None until a cell is given, and while the shape would stick out over the board's left side."""
        if self.cell is None or self.cell % SIDE < self._shape.cells[0]:
            return None
        return encode_action(self.slot, self.orientation, self.cell - self._shape.cells[0])

    def take(self, action: int) -> None:
        if placement := decode_action(action):
            self.slot, self.orientation = placement.slot, placement.orientation
            self.cell = self._game.cells(action)[0]

    def read(self, words: list[str]) -> None:
        cells = [cell_number(word) for word in words if fields.match(word, CELL_NAMES)]
        for word in words:
            if not fields.match(word, CELL_NAMES):
                self._read_word(word)
        if len(cells) == 1:
            self.cell = cells[0]
        elif cells:
            self._cover(sorted(cells))

    def _read_word(self, word: str) -> None:
        held = {name: slot for slot in reversed(range(SLOTS)) if (name := card_of(self._game, slot))}
        if word in _QUARTER_TURNS:
            for _ in range(_QUARTER_TURNS[word]):
                self.orientation = self._shape.turned
        elif word in ("m", "mirror"):
            self.orientation = self._shape.mirrored
        elif word in ("n", "next"):
            self._next_fit()
        elif word in _SLOTS:
            self._choose(_SLOTS[word])
        elif name := fields.match(word, held):
            self._choose(held[name])
        else:
            raise ValueError(f"{fields.quote(word)} is not a command, a cell or a card of yours; type help")

    def _choose(self, slot: int) -> None:
        if card_of(self._game, slot) is None:
            raise ValueError(f"slot {slot} is empty")
        self.slot, self.orientation = slot, 0

    def _own_fits(self) -> list[int]:
        return [action for action in self._fits if (placed := decode_action(action)) and placed.slot == self.slot]

    def _next_fit(self) -> None:
        fits = self._own_fits()
        if not fits:
            raise ValueError("this card cannot be placed anywhere")
        self.take(fits[(fits.index(self.action) + 1) % len(fits)] if self.action in fits else fits[0])

    def _cover(self, cells: list[int]) -> None:
        """Find the card and the orientation that cover exactly these cells; the chosen card if it does."""
        action = next((action for action in self._own_fits() + self._fits if self._game.cells(action) == cells), None)
        if action is None:
            raise ValueError(f"no card of yours can be placed on {' '.join(map(cell_name, cells))}")
        self.take(action)
