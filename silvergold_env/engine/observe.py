"""Writing observations, states and masks. Planes are int8 (planes, 8, 8) in C order."""

import numpy as np

from silvergold_env.engine import layout
from silvergold_env.engine.bits import CELLS, EMPTY, SIDE, lowest_cell, spread, without_lowest
from silvergold_env.engine.compiler import routine, widened
from silvergold_env.engine.lanes import LANES, load, store
from silvergold_env.engine.records import (
    DRAWN_SLOT,
    HAND_SIZE,
    MAX_GOALS,
    MAX_SHAPES,
    NO_CARD,
    NOBODY,
    POSES,
    SLOTS,
    STRIKE,
    Record,
)
from silvergold_env.engine.turn import card_in


@routine
def hand_size(player: Record) -> int:
    cards = 0
    for place_in_hand in range(HAND_SIZE):
        cards += player.hand[place_in_hand] != NO_CARD
    return cards


@routine
def seats_after(game: Record, observer: int, seat: int) -> int:
    return seat - observer + (game.players if seat < observer else 0)


@routine
def write_seat(player: Record, planes: np.ndarray) -> None:
    spread(player.free, planes[layout.FREE])
    spread(player.land & ~player.free, planes[layout.COVERED])
    for goal in range(MAX_GOALS):
        spread(player.symbols[goal], planes[layout.GOAL + goal])
    counts = planes[layout.SEAT_COUNTS]
    spread(EMPTY, counts)
    store(counts, layout.NUMBER, load(player.number, 0))
    store(counts, layout.PROGRESS, load(player.progress, 0))
    store(counts, layout.GOAL_CARD, load(player.goal_card, 0) + 1)
    table = counts.flat
    table[layout.CARDS_IN_HAND] = hand_size(player)
    table[layout.STRIKES] = player.strikes


@routine
def write_card(cards: Record, card: int, plane: np.ndarray) -> None:
    spread(EMPTY if card == NO_CARD else cards.shape[card, 0], plane)


@routine
def write_observation(game: Record, cards: Record, observer: int, planes: np.ndarray) -> None:
    for seat in range(game.players):
        write_seat(game.seats[seat], planes[seats_after(game, observer, seat) * layout.PLANES_PER_SEAT :])
    shared = planes[game.players * layout.PLANES_PER_SEAT :]
    spread(EMPTY, shared[layout.SHARED_COUNTS])
    table = shared[layout.SHARED_COUNTS].flat
    for start in range(0, MAX_SHAPES, LANES):
        store(shared[layout.SHARED_COUNTS], layout.UNSEEN + start, load(game.hidden, start))
    for slot in range(SLOTS):
        card = card_in(game, observer, slot)
        write_card(cards, card, shared[layout.CARD + slot])
        table[layout.SLOT_CARD + slot] = card + 1
        table[layout.UNSEEN + max(card, 0)] -= (slot != DRAWN_SLOT) & (card != NO_CARD)
    table[layout.DECK_SIZE] = game.deck_size
    table[layout.TO_MOVE] = seats_after(game, observer, game.to_move)
    table[layout.FINISHER] = 0 if game.finisher == NOBODY else 1 + seats_after(game, observer, game.finisher)
    table[layout.GOAL_RULE] = game.goal_rule
    table[layout.HAND_RULE] = game.hand_rule


@routine
def write_state(game: Record, cards: Record, planes: np.ndarray) -> None:
    write_observation(game, cards, widened(0), planes)
    hands = planes[game.players * layout.PLANES_PER_SEAT + layout.PLANES_SHARED :]
    secrets = hands[(game.players - 1) * HAND_SIZE :]
    for plane in range(layout.PLANES_SECRET):
        spread(EMPTY, secrets[plane])
    for seat in range(game.players):
        for place_in_hand in range(HAND_SIZE):
            card = card_in(game, seat, 1 + place_in_hand)
            secrets[layout.HANDS_TABLE, seat, place_in_hand] = card + 1
            if seat:
                write_card(cards, card, hands[(seat - 1) * HAND_SIZE + place_in_hand])
    for depth in range(game.deck_size):
        cell = depth % CELLS
        secrets[layout.DECK_ORDER + depth // CELLS, cell // SIDE, cell % SIDE] = (
            game.deck[game.deck_size - 1 - depth] + 1
        )


@routine
def write_mask(positions: np.ndarray, may_strike: bool, mask: np.ndarray) -> None:
    for pose in range(POSES):
        spread(positions[pose], mask[pose * CELLS :])
    mask[STRIKE] = may_strike


@routine
def list_actions(positions: np.ndarray, may_strike: bool, actions: np.ndarray) -> int:
    """Write the actions in ascending order, and return how many they are."""
    found = 0
    for pose in range(POSES):
        board = positions[pose]
        while board:
            actions[found] = pose * CELLS + lowest_cell(board)
            found += 1
            board = without_lowest(board)
    if may_strike:
        actions[found] = STRIKE
        found += 1
    return found
