"""What a move does, as everyone at the table sees it."""

from typing import NamedTuple

from silvergold_env import STRIKE, Game, decode_action
from silvergold_env.engine.state import DRAWN_SLOT
from silvergold_env.game.words import card_of


class MoveReport(NamedTuple):
    seat: int
    card: str | None  # the card that was placed, or discarded for a strike
    cells: list[int]  # none for a strike
    from_hand: bool
    drawn: str | None
    gains: list[int]  # the progress made on each goal
    completed: list[int]  # the goals that it completed
    points: int  # the change in the mover's score
    earned: int  # the cards drawn for those goals
    unearned: str | None  # why a goal earned no card: "hand_full" or "deck_empty"
    completed_all: bool
    began_last_round: bool


def must_strike(game: Game) -> bool:
    return game.legal_actions() == [STRIKE]


def report_move(game: Game, action: int) -> MoveReport:
    """Play a legal action on a copy, and report what changed. No card that it draws is given away."""
    seat, after, placement = game.to_move, game.clone(), decode_action(action)
    after.play(action)
    slot = placement.slot if placement else DRAWN_SLOT
    old, new = (position.to_dict()["players"][seat]["goals"] for position in (game, after))
    gains = [now["progress"] - then["progress"] for then, now in zip(old, new, strict=True)]
    complete = [goal["progress"] == goal["number"] for goal in new]
    completed = [index for index, gain in enumerate(gains) if gain and complete[index]]
    earned = game.deck_size - after.deck_size - (after.drawn is not None)
    return MoveReport(
        seat=seat,
        card=card_of(game, slot),
        cells=game.cells(action),
        from_hand=slot != DRAWN_SLOT,
        drawn=game.drawn,
        gains=gains,
        completed=completed,
        points=after.scores()[seat] - game.scores()[seat],
        earned=earned,
        unearned=None if earned == len(completed) else "hand_full" if all(after.hand(seat)) else "deck_empty",
        completed_all=bool(completed) and all(complete),
        began_last_round=after.finisher != game.finisher and not after.is_over,
    )
