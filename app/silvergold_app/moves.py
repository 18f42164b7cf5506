"""What a move does, as everyone at the table sees it."""

from typing import NamedTuple

from silvergold_env import STRIKE, Game, decode_action
from silvergold_env.engine.state import DRAWN_SLOT
from silvergold_env.game.words import card_of


class Move(NamedTuple):
    seat: int
    card: str | None  # the card that was placed, or discarded for a strike
    cells: list[int]  # none for a strike
    from_hand: bool
    gains: list[int]  # the progress made on each goal
    completed: list[int]  # the goals that it completed
    points: int  # the change in the mover's score


def must_strike(game: Game) -> bool:
    return game.legal_actions() == [STRIKE]


def try_move(game: Game, action: int) -> Move:
    """Play a legal action on a copy, and report what changed. No card that it draws is given away."""
    seat, after, placement = game.to_move, game.clone(), decode_action(action)
    after.play(action)
    slot = placement.slot if placement else DRAWN_SLOT
    old, new = (position.to_dict()["players"][seat]["goals"] for position in (game, after))
    gains = [now["progress"] - then["progress"] for then, now in zip(old, new, strict=True)]
    return Move(
        seat=seat,
        card=card_of(game, slot),
        cells=game.cells(action),
        from_hand=slot != DRAWN_SLOT,
        gains=gains,
        completed=[index for index, goal in enumerate(new) if gains[index] and goal["progress"] == goal["number"]],
        points=after.scores()[seat] - game.scores()[seat],
    )
