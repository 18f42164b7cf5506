"""The connected regions of the free land, and whether the cards in hand could cover them."""

import numpy as np

from silvergold_env.engine.bits import EMPTY, Board, beside, count, lowest_cell, only, without_lowest
from silvergold_env.engine.jit.compiler import routine, widened
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.engine.jit.simd import store
from silvergold_env.engine.state import HAND_SIZE, NO_CARD, ORIENTATIONS, Record
from silvergold_env.engine.turn import placements

TOO_MANY = HAND_SIZE + 1


@routine
def first_region(free: Board) -> Board:
    """The free cells that are connected to the lowest one."""
    region, grown = EMPTY, only(lowest_cell(free))
    while grown != region:
        region, grown = grown, (grown | beside(grown)) & free
    return region


@routine
def cards_to_cover(cards: Record, free: Board, wanted: Board, hand: tuple[int, int, int]) -> int:
    """The fewest cards of a hand that could cover the wanted cells, were they allowed to touch nothing, or TOO_MANY."""
    if wanted == EMPTY:
        return 0
    room = 0
    for card in hand:
        room += cards.size[card] if card != NO_CARD else 0
    fewest, positions = widened(TOO_MANY), scratch(ORIENTATIONS, np.uint64)
    for place in range(HAND_SIZE if count(wanted) <= room else 0):
        card, others = hand[place], (hand[(place + 1) % HAND_SIZE], hand[(place + 2) % HAND_SIZE], widened(NO_CARD))
        store(positions, 0, placements(free, only(lowest_cell(wanted)), cards, card))
        for orientation in range(ORIENTATIONS):
            rest = positions[orientation]
            while rest:
                cells = cards.shape[card, orientation] << np.uint64(lowest_cell(rest))
                if count(wanted & ~cells) <= room - cards.size[card]:
                    fewest = min(fewest, 1 + cards_to_cover(cards, free & ~cells, wanted & ~cells, others))
                rest = without_lowest(rest)
    return fewest
