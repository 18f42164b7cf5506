"""The states that the solver searches: a solo game whose deck lies face down.

The engine plays every move, and deals face-down cards into the hand and the drawn slot as it would any others. A
chance node then turns one of them up.
"""

import numpy as np

from silvergold_env.engine.bits import EMPTY, FULL, Board, holds, only
from silvergold_env.engine.deal import count_unseen
from silvergold_env.engine.jit.compiler import inlined, routine, widened
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.engine.jit.simd import LANES, each, load, non_zero_lanes, store, total
from silvergold_env.engine.state import (
    COVER,
    DRAWN_SLOT,
    GAME,
    MAX_CARDS,
    MAX_GOALS,
    MAX_SHAPES,
    NO_CARD,
    SLOTS,
    Record,
)
from silvergold_env.engine.turn import card_in, goal_scores, hand_is_ever_playable, placements, progress_after

# The engine only moves this card about, and counts it in `hidden[-2]`, which the solver does not read.
FACE_DOWN = -2

NODE = np.dtype(
    [
        ("game", GAME),
        ("unseen", "i1", (MAX_SHAPES,)),  # copies of each card among those that lie face down
        ("live", "u8"),  # a bit for each card that may yet be placed; the others, the dead cards, all act alike
        ("turns", "i4"),  # the moves since the root,
        ("earned", "i4"),  # and the cards that they earned; both stay 0 unless there are payoffs
    ],
    align=True,
)


@routine
def lay_face_down(node: Record) -> None:
    """Make a root of the node's game."""
    count_unseen(node.game, widened(0), node.unseen)
    node.live, node.turns, node.earned = FULL, 0, 0
    for depth in range(MAX_CARDS):
        node.game.deck[depth] = FACE_DOWN


@routine
def face_down_slot(game: Record) -> int:
    """The slot of the next card to turn up: earned cards come before the drawn one."""
    for slot in range(1, SLOTS):
        if card_in(game, widened(0), slot) == FACE_DOWN:
            return slot
    return DRAWN_SLOT


@routine
def turn_up(node: Record, slot: int, card: int) -> None:
    node.unseen[card] -= 1
    if slot == DRAWN_SLOT:
        node.game.drawn = card
    else:
        node.game.seats[0].hand[slot - 1] = card


@inlined
def count_outcomes(node: Record, copies: np.ndarray) -> int:
    """Write how many face-down cards each card stands for, and return their sum. One dead card stands for them all."""
    dead = NO_CARD
    for card in range(MAX_SHAPES):
        copies[card] = node.unseen[card]
        if copies[card] and not holds(node.live, card):
            if dead != NO_CARD:
                copies[card] += copies[dead]
                copies[dead] = 0
            dead = card
    return total(load(copies, 0) + load(copies, LANES))


@inlined
def _find_live_cards(node: Record, cards: Record, copies: np.ndarray) -> Board:
    """Set `node.live`, and return the cells that those cards could cover. Free land only shrinks, so none revives."""
    free, within_reach = node.game.seats[0].free, each(EMPTY)
    live = EMPTY
    for card in range(MAX_SHAPES):
        if copies[card] and holds(node.live, card):
            positions = placements(free, FULL, cards, card)
            if non_zero_lanes(positions):
                live |= only(card)
                for index in range(cards.size[card]):
                    within_reach |= positions << load(cards.offsets[card, index], 0)
    node.live = live
    boards, cells = scratch(LANES, np.uint64), EMPTY
    store(boards, 0, within_reach)
    for lane in range(LANES):
        cells |= boards[lane]
    return cells


@inlined
def appraise(node: Record, cards: Record) -> int:
    """Find the live cards, and return a score that no play can exceed: that of all the progress they could make."""
    game, player, copies = node.game, node.game.seats[0], scratch(MAX_SHAPES, np.int8)
    for start in range(0, MAX_SHAPES, LANES):
        store(copies, start, load(node.unseen, start))
    for slot in range(1, SLOTS):
        card = card_in(game, widened(0), slot)
        if card >= 0 and hand_is_ever_playable(game):
            copies[card] += 1
    within_reach = _find_live_cards(node, cards, copies)
    if game.goal_rule == COVER:
        return total(goal_scores(load(player.number, 0), progress_after(player, game.goal_rule, 0, within_reach)))
    progress = scratch(MAX_GOALS, np.int64)
    for goal in range(MAX_GOALS):
        card = player.goal_card[goal]
        to_come = copies[card] if card != NO_CARD and holds(node.live, widened(card)) else 0
        progress[goal] = min(player.progress[goal] + to_come, player.number[goal])
    return total(goal_scores(load(player.number, 0), load(progress, 0)))
