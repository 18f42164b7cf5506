"""Writing observations, states and masks. Planes are int8 (planes, 8, 8) in C order."""

import numpy as np

from silvergold_env.engine.bits import CELLS, EMPTY, SIDE, lowest_cell, spread, without_lowest
from silvergold_env.engine.jit.compiler import inlined, routine, widened
from silvergold_env.engine.jit.memory import bytes_to_line
from silvergold_env.engine.jit.simd import LANES, load, store
from silvergold_env.engine.observation import layout
from silvergold_env.engine.state import (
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
from silvergold_env.engine.turn import card_in, poses_in_use


@routine
def hand_size(player: Record) -> int:
    cards = 0
    for place_in_hand in range(HAND_SIZE):
        cards += player.hand[place_in_hand] != NO_CARD
    return cards


@routine
def seats_after(game: Record, observer: int, seat: int) -> int:
    return seat - observer + (game.players if seat < observer else 0)


@inlined
def write_seat(player: Record, planes: np.ndarray, first: int) -> None:
    spread(player.free, planes, (first + layout.FREE) * CELLS)
    spread(player.land & ~player.free, planes, (first + layout.COVERED) * CELLS)
    for goal in range(MAX_GOALS):
        spread(player.symbols[goal], planes, (first + layout.GOAL + goal) * CELLS)
    counts = planes[first + layout.SEAT_COUNTS]
    spread(EMPTY, counts, 0)
    store(counts, layout.NUMBER, load(player.number, 0))
    store(counts, layout.PROGRESS, load(player.progress, 0))
    store(counts, layout.GOAL_CARD, load(player.goal_card, 0) + 1)
    table = counts.flat
    table[layout.CARDS_IN_HAND] = hand_size(player)
    table[layout.STRIKES] = player.strikes


@inlined
def write_card(cards: Record, card: int, plane: np.ndarray) -> None:
    if card == NO_CARD:
        spread(EMPTY, plane, 0)
    else:
        spread(cards.shape[card, 0], plane, 0)


@inlined
def write_observation(game: Record, cards: Record, observer: int, planes: np.ndarray) -> None:
    for seat in range(game.players):
        write_seat(game.seats[seat], planes, seats_after(game, observer, seat) * layout.PLANES_PER_SEAT)
    shared = game.players * layout.PLANES_PER_SEAT
    counts = planes[shared + layout.SHARED_COUNTS]
    spread(EMPTY, counts, 0)
    table = counts.flat
    for start in range(0, MAX_SHAPES, LANES):
        store(counts, layout.UNSEEN + start, load(game.hidden, start))
    for slot in range(SLOTS):
        card = card_in(game, observer, slot)
        write_card(cards, card, planes[shared + layout.CARD + slot])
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
        spread(EMPTY, secrets, plane * CELLS)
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


@inlined
def write_mask(positions: np.ndarray, may_strike: bool, mask: np.ndarray) -> None:
    # Most poses have no legal position, so the mask is cleared and the others are written over that. Masks lie 2,049
    # bytes apart, and a write that crosses a cache line takes twice as long: only the two ends do.
    first_line = bytes_to_line(mask)
    spread(EMPTY, mask, 0)
    for line in range(POSES - 1):
        spread(EMPTY, mask, first_line + line * CELLS)
    spread(EMPTY, mask, STRIKE - CELLS)
    poses = poses_in_use(positions)
    while poses:
        spread(positions[lowest_cell(poses)], mask, lowest_cell(poses) * CELLS)
        poses = without_lowest(poses)
    mask[STRIKE] = may_strike


@routine
def list_actions(positions: np.ndarray, may_strike: bool, actions: np.ndarray) -> int:
    """Write the actions in ascending order, and return how many they are."""
    found, poses = 0, poses_in_use(positions)
    while poses:
        pose, poses = lowest_cell(poses), without_lowest(poses)
        board = positions[pose]
        while board:
            actions[found] = pose * CELLS + lowest_cell(board)
            found += 1
            board = without_lowest(board)
    if may_strike:
        actions[found] = STRIKE
        found += 1
    return found
