"""Version 0 of the observation: its layout, writing it, and reading it back. It is released, and never changes.

Planes are int8 (planes, 8, 8) in C order. The spaces, the kernels and the manual all derive from the tables here.
"""

from typing import Any

import numpy as np

from silvergold_env.engine.bits import CELLS, EMPTY, SIDE, gather, moved_left, moved_up, spread
from silvergold_env.engine.jit.compiler import inlined, routine, widened
from silvergold_env.engine.jit.simd import LANES, load, store, total
from silvergold_env.engine.observation.planes import Entry, Plane, one_by_one, starts
from silvergold_env.engine.state import (
    DRAWN_SLOT,
    GOAL_RULES,
    HAND_RULES,
    HAND_SIZE,
    MAX_CARDS,
    MAX_COUNT,
    MAX_GOALS,
    MAX_SHAPES,
    NO_CARD,
    NOBODY,
    SLOTS,
    Record,
)
from silvergold_env.engine.turn import card_in, goal_scores, hand_size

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


FREE, COVERED, GOAL, SEAT_COUNTS, PLANES_PER_SEAT = starts(SEAT_PLANES)
CARD, SHARED_COUNTS, PLANES_SHARED = starts(SHARED_PLANES)
HANDS_TABLE, DECK_ORDER, PLANES_SECRET = starts(SECRET_PLANES)
NUMBER, PROGRESS, GOAL_CARD, CARDS_IN_HAND, STRIKES = (entry.start for entry in SEAT_TABLE)
UNSEEN, SLOT_CARD, DECK_SIZE, TO_MOVE, FINISHER, GOAL_RULE, HAND_RULE = (entry.start for entry in SHARED_TABLE)


def observation_planes(players: int) -> list[Plane]:
    """Every plane of an observation, in order. Seat 0 is the observer, and the others follow in turn order."""
    seats = [plane for seat in range(players) for plane in one_by_one(SEAT_PLANES, f"seat_{seat}/")]
    return seats + one_by_one(SHARED_PLANES)


def state_planes(players: int) -> list[Plane]:
    """Every plane of a state, in order."""
    hands = [plane for seat in range(1, players) for plane in one_by_one(HAND_PLANES, f"seat_{seat}/")]
    return observation_planes(players) + hands + one_by_one(SECRET_PLANES)


@routine
def seats_after(game: Record, observer: int, seat: int) -> int:
    return seat - observer + (game.players if seat < observer else 0)


@inlined
def write_seat(player: Record, planes: np.ndarray, first: int) -> None:
    spread(player.free, planes, (first + FREE) * CELLS)
    spread(player.land & ~player.free, planes, (first + COVERED) * CELLS)
    for goal in range(MAX_GOALS):
        spread(player.symbols[goal], planes, (first + GOAL + goal) * CELLS)
    counts = planes[first + SEAT_COUNTS]
    spread(EMPTY, counts, 0)
    store(counts, NUMBER, load(player.number, 0))
    store(counts, PROGRESS, load(player.progress, 0))
    store(counts, GOAL_CARD, load(player.goal_card, 0) + 1)
    table = counts.flat
    table[CARDS_IN_HAND] = hand_size(player)
    table[STRIKES] = player.strikes


@inlined
def write_card(cards: Record, card: int, plane: np.ndarray) -> None:
    if card == NO_CARD:
        spread(EMPTY, plane, 0)
    else:
        spread(cards.shape[card, 0], plane, 0)


@inlined
def write_observation(game: Record, cards: Record, observer: int, planes: np.ndarray) -> None:
    for seat in range(game.players):
        write_seat(game.seats[seat], planes, seats_after(game, observer, seat) * PLANES_PER_SEAT)
    shared = game.players * PLANES_PER_SEAT
    counts = planes[shared + SHARED_COUNTS]
    spread(EMPTY, counts, 0)
    table = counts.flat
    for start in range(0, MAX_SHAPES, LANES):
        store(counts, UNSEEN + start, load(game.hidden, start))
    for slot in range(SLOTS):
        card = card_in(game, observer, slot)
        write_card(cards, card, planes[shared + CARD + slot])
        table[SLOT_CARD + slot] = card + 1
        table[UNSEEN + max(card, 0)] -= (slot != DRAWN_SLOT) & (card != NO_CARD)
    table[DECK_SIZE] = game.deck_size
    table[TO_MOVE] = seats_after(game, observer, game.to_move)
    table[FINISHER] = 0 if game.finisher == NOBODY else 1 + seats_after(game, observer, game.finisher)
    table[GOAL_RULE] = game.goal_rule
    table[HAND_RULE] = game.hand_rule


@routine
def write_state(game: Record, cards: Record, planes: np.ndarray) -> None:
    write_observation(game, cards, widened(0), planes)
    hands = planes[game.players * PLANES_PER_SEAT + PLANES_SHARED :]
    secrets = hands[(game.players - 1) * HAND_SIZE :]
    for plane in range(PLANES_SECRET):
        spread(EMPTY, secrets, plane * CELLS)
    for seat in range(game.players):
        for place_in_hand in range(HAND_SIZE):
            card = card_in(game, seat, 1 + place_in_hand)
            secrets[HANDS_TABLE, seat, place_in_hand] = card + 1
            if seat:
                write_card(cards, card, hands[(seat - 1) * HAND_SIZE + place_in_hand])
    for depth in range(game.deck_size):
        cell = depth % CELLS
        secrets[DECK_ORDER + depth // CELLS, cell // SIDE, cell % SIDE] = game.deck[game.deck_size - 1 - depth] + 1


@routine
def _within(value: int, high: int) -> Any:
    return widened(min(max(value, 0), high))


@routine
def read_seat(planes: np.ndarray, first: int, player: Record) -> None:
    player.free = gather(planes, (first + FREE) * CELLS)
    covered = gather(planes, (first + COVERED) * CELLS) & ~player.free
    player.land = player.free | covered
    player.joined_right = covered & moved_left(covered)
    player.joined_down = covered & moved_up(covered)
    table = planes[first + SEAT_COUNTS].flat
    for goal in range(MAX_GOALS):
        player.symbols[goal] = gather(planes, (first + GOAL + goal) * CELLS) & player.land
        player.number[goal] = max(table[NUMBER + goal], 0)
        player.progress[goal] = min(max(table[PROGRESS + goal], 0), player.number[goal])
        player.goal_card[goal] = _within(table[GOAL_CARD + goal], widened(MAX_SHAPES)) - 1
    player.score = total(goal_scores(load(player.number, 0), load(player.progress, 0)))
    for place_in_hand in range(HAND_SIZE):
        player.hand[place_in_hand] = 0 if place_in_hand < table[CARDS_IN_HAND] else NO_CARD
    player.strikes = _within(table[STRIKES], widened(MAX_COUNT))


@routine
def read_observation(planes: np.ndarray, cards: Record, game: Record) -> None:
    """What the observer knows, with the observer in seat 0.

    The deck and the other hands have their sizes, but hold no real cards until `deal_unseen`. Whatever the planes
    hold, the record is safe to play on: every index in it is forced into range.
    """
    players = (len(planes) - PLANES_SHARED) // PLANES_PER_SEAT
    for seat in range(players):
        read_seat(planes, seat * PLANES_PER_SEAT, game.seats[seat])
    table = planes[players * PLANES_PER_SEAT + SHARED_COUNTS].flat
    game.players = players
    game.dealt = False
    game.goal_rule = _within(table[GOAL_RULE], len(GOAL_RULES) - 1)
    game.hand_rule = _within(table[HAND_RULE], len(HAND_RULES) - 1)
    game.to_move = _within(table[TO_MOVE], players - 1)
    game.finisher = _within(table[FINISHER], players) - 1
    game.drawn = _within(table[SLOT_CARD + DRAWN_SLOT], widened(MAX_SHAPES)) - 1
    unseen = 0
    for card in range(MAX_SHAPES):
        game.hidden[card] = _within(table[UNSEEN + card], MAX_CARDS - unseen)
        unseen += game.hidden[card]
    game.deck_size = _within(table[DECK_SIZE], unseen)
    for place_in_hand in range(HAND_SIZE):
        card = _within(table[SLOT_CARD + 1 + place_in_hand], widened(MAX_SHAPES)) - 1
        game.seats[0].hand[place_in_hand] = card
        if card != NO_CARD:
            game.hidden[card] += 1
