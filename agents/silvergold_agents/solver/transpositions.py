"""The transposition table: open addressing with linear probing. It holds whole keys, so no two states are confused."""

from typing import Any, TypeAlias

import numpy as np

from silvergold_agents.solver.nodes import FACE_DOWN
from silvergold_env.engine.bits import holds
from silvergold_env.engine.jit.compiler import inlined, kernel, routine, widened
from silvergold_env.engine.rng import mix
from silvergold_env.engine.state import MAX_COUNT, MAX_GOALS, MAX_SHAPES, Record
from silvergold_env.engine.turn import card_in, hand_is_ever_playable

Key: TypeAlias = Any  # the first four fields of an entry

UNUSED, UPPER_BOUND, EXACT = range(3)
ENTRY = np.dtype(
    [("free", "u8"), ("progress", "i8"), ("deck", "i8"), ("hand", "i4"), ("kind", "i1"), ("value", "f8")], align=True
)

_DEAD = MAX_SHAPES
_KINDS_OF_CARD = _DEAD - FACE_DOWN + 1
_HALF = np.uint64(32)


def new_table(states: int) -> np.ndarray:
    """A table that stays a third empty with so many states in it, which keeps probes short."""
    return np.zeros(states * 3 // 2 + 1, ENTRY)


@routine
def _hand_digit(node: Record, slot: int) -> int:
    card = card_in(node.game, widened(0), slot)
    if card >= 0 and not (hand_is_ever_playable(node.game) and holds(node.live, card)):
        card = _DEAD
    return card - FACE_DOWN


@inlined
def key_of(node: Record, root: Record) -> Key:
    """What the future depends on. It leaves out the order of the hand, and which of the dead cards is where."""
    player = node.game.seats[0]
    progress, deck = 0, widened(node.game.deck_size)
    for goal in range(MAX_GOALS):
        progress = progress * (MAX_COUNT + 1) + player.progress[goal]
    for card in range(MAX_SHAPES):  # a mixed radix: 120 cards of 16 kinds need 50 bits at most
        deck = deck * (root.unseen[card] + 1) + node.unseen[card] * holds(node.live, card)
    one, two, three = _hand_digit(node, widened(1)), _hand_digit(node, widened(2)), _hand_digit(node, widened(3))
    low, high = min(one, min(two, three)), max(one, max(two, three))
    hand = (low * _KINDS_OF_CARD + (one + two + three - low - high)) * _KINDS_OF_CARD + high
    return player.free, progress, deck, hand * MAX_COUNT + node.turns


@inlined
def entry_for(table: np.ndarray, key: Key) -> Record:
    """The entry that holds a key, or else the unused one where it belongs."""
    free, progress, deck, hand = key
    digest = mix(mix(free + np.uint64(hand)) + np.uint64(deck) + mix(np.uint64(progress)))
    index = widened((digest >> _HALF) * np.uint64(len(table)) >> _HALF)
    while True:
        entry = table[index]
        if entry.kind == UNUSED or (
            entry.free == free and entry.deck == deck and entry.hand == hand and entry.progress == progress
        ):
            return entry
        index = index + 1 if index + 1 < len(table) else 0


@routine
def fill(entry: Record, key: Key, kind: int, value: float) -> None:
    entry.free, entry.progress, entry.deck, entry.hand = key
    entry.kind, entry.value = kind, value


@kernel
def rehash(table: np.ndarray, larger: np.ndarray) -> None:
    for index in range(len(table)):
        entry = table[index]
        if entry.kind != UNUSED:
            key = entry.free, entry.progress, entry.deck, widened(entry.hand)
            fill(entry_for(larger, key), key, widened(entry.kind), entry.value)
