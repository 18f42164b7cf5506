"""The planes of an observation. The spaces, the kernels, the networks and the docs all derive from these tables."""

from typing import NamedTuple

from silvergold_env.engine.bits import SIDE
from silvergold_env.engine.state import HAND_SIZE, MAX_COUNT, MAX_GOALS, MAX_PLAYERS, MAX_SHAPES, SLOTS


class Plane(NamedTuple):
    """A run of planes of one kind."""

    name: str
    size: int
    high: int
    meaning: str


class Entry(NamedTuple):
    """A run of numbers in a table plane, which is read row by row as 64 numbers."""

    name: str
    start: int
    size: int
    meaning: str


SEAT_PLANES = (
    Plane("free", 1, 1, "land that no shape covers"),
    Plane("covered", 1, 1, "land under a shape"),
    Plane("goal", MAX_GOALS, 1, "the cells printed with each goal's symbol, covered or not; empty under `collect`"),
    Plane("seat_table", 1, MAX_COUNT, "the seat's counts"),
)
SHARED_PLANES = (
    Plane("card", SLOTS, 1, "the drawn card, then the observer's hand, in orientation 0 at the top left"),
    Plane("shared_table", 1, MAX_COUNT, "the game's counts"),
)
# A state is seat 0's observation, then the hand planes of each other seat, then these.
HAND_PLANES = (Plane("hand", HAND_SIZE, 1, "the seat's hand, drawn like `card`"),)
SECRET_PLANES = (
    Plane("hands_table", 1, MAX_SHAPES, "a row for each seat: 1 + the card in each hand slot, or 0"),
    Plane("deck", 2, MAX_SHAPES, "1 + each card of the deck, top first, then zeros"),
)

SEAT_TABLE = (
    Entry("number", 0, MAX_GOALS, "each goal's number; 0 where there is no goal"),
    Entry("progress", SIDE, MAX_GOALS, "each goal's progress"),
    Entry("goal_card", 2 * SIDE, MAX_GOALS, "under `collect`, 1 + each goal's card"),
    Entry("hand_size", 3 * SIDE, 1, "cards in hand"),
    Entry("strikes", 3 * SIDE + 1, 1, "strikes taken"),
)
SHARED_TABLE = (
    Entry("unseen", 0, MAX_SHAPES, "copies of each card in the deck and the other players' hands"),
    Entry("slot_card", 2 * SIDE, SLOTS, "1 + the card in each of the observer's slots, or 0"),
    Entry("deck_size", 3 * SIDE, 1, "cards in the deck"),
    Entry("to_move", 3 * SIDE + 1, 1, "how many seats after the observer the mover sits"),
    Entry(
        "finisher", 3 * SIDE + 2, 1, "0, or in the last round 1 + how many seats after the observer the finisher sits"
    ),
    Entry("goal_rule", 3 * SIDE + 3, 1, "0 `cover`, 1 `collect`"),
    Entry("hand_rule", 3 * SIDE + 4, 1, "0 `reserve`, 1 `choose`, 2 `drawn`"),
)


def _starts(planes: tuple[Plane, ...]) -> list[int]:
    """The index at which each run starts, and then the total."""
    return [sum(plane.size for plane in planes[:index]) for index in range(len(planes) + 1)]


FREE, COVERED, GOAL, SEAT_COUNTS, PLANES_PER_SEAT = _starts(SEAT_PLANES)
CARD, SHARED_COUNTS, PLANES_SHARED = _starts(SHARED_PLANES)
HANDS_TABLE, DECK_ORDER, PLANES_SECRET = _starts(SECRET_PLANES)
NUMBER, PROGRESS, GOAL_CARD, CARDS_IN_HAND, STRIKES = (entry.start for entry in SEAT_TABLE)
UNSEEN, SLOT_CARD, DECK_SIZE, TO_MOVE, FINISHER, GOAL_RULE, HAND_RULE = (entry.start for entry in SHARED_TABLE)


def _expand(planes: tuple[Plane, ...], prefix: str = "") -> list[Plane]:
    return [
        plane._replace(name=prefix + plane.name + (f"_{index}" if plane.size > 1 else ""), size=1)
        for plane in planes
        for index in range(plane.size)
    ]


def observation_planes(players: int) -> list[Plane]:
    """Every plane of an observation, in order. Seat 0 is the observer, and the others follow in turn order."""
    seats = [plane for seat in range(players) for plane in _expand(SEAT_PLANES, f"seat_{seat}/")]
    return seats + _expand(SHARED_PLANES)


def state_planes(players: int) -> list[Plane]:
    """Every plane of a state, in order."""
    hands = [plane for seat in range(1, players) for plane in _expand(HAND_PLANES, f"seat_{seat}/")]
    return observation_planes(players) + hands + _expand(SECRET_PLANES)


OBSERVATION_SHAPES = {n: (len(observation_planes(n)), SIDE, SIDE) for n in range(1, MAX_PLAYERS + 1)}
STATE_SHAPES = {n: (len(state_planes(n)), SIDE, SIDE) for n in range(1, MAX_PLAYERS + 1)}
