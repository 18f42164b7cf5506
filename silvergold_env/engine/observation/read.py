"""From an observation back to a game, with the unseen cards dealt at random.

Whatever the planes hold, the record that comes out is safe to play on: every index in it is forced into range.
"""

from typing import Any

import numpy as np

from silvergold_env.engine.bits import CELLS, gather, moved_left, moved_up, scratch
from silvergold_env.engine.deal import shuffle_deck
from silvergold_env.engine.jit.compiler import inlined, routine, widened
from silvergold_env.engine.jit.simd import LANES, load, total
from silvergold_env.engine.observation import layout
from silvergold_env.engine.observation.write import list_actions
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
    POSES,
    STRIKE,
    Record,
)
from silvergold_env.engine.turn import goal_scores, take_top_card


@routine
def _within(value: int, high: int) -> Any:
    return widened(min(max(value, 0), high))


@routine
def read_seat(planes: np.ndarray, first: int, player: Record) -> None:
    player.free = gather(planes, (first + layout.FREE) * CELLS)
    covered = gather(planes, (first + layout.COVERED) * CELLS) & ~player.free
    player.land = player.free | covered
    player.joined_right = covered & moved_left(covered)
    player.joined_down = covered & moved_up(covered)
    table = planes[first + layout.SEAT_COUNTS].flat
    for goal in range(MAX_GOALS):
        player.symbols[goal] = gather(planes, (first + layout.GOAL + goal) * CELLS) & player.land
        player.number[goal] = max(table[layout.NUMBER + goal], 0)
        player.progress[goal] = min(max(table[layout.PROGRESS + goal], 0), player.number[goal])
        player.goal_card[goal] = _within(table[layout.GOAL_CARD + goal], widened(MAX_SHAPES)) - 1
    player.score = total(goal_scores(load(player.number, 0), load(player.progress, 0)))
    for place_in_hand in range(HAND_SIZE):
        player.hand[place_in_hand] = 0 if place_in_hand < table[layout.CARDS_IN_HAND] else NO_CARD
    player.strikes = _within(table[layout.STRIKES], widened(MAX_COUNT))


@routine
def read_observation(planes: np.ndarray, game: Record) -> None:
    """What the observer knows, with the observer in seat 0.

    The deck and the other hands have their sizes, but hold no real cards until `deal_unseen`.
    """
    players = (len(planes) - layout.PLANES_SHARED) // layout.PLANES_PER_SEAT
    for seat in range(players):
        read_seat(planes, seat * layout.PLANES_PER_SEAT, game.seats[seat])
    table = planes[players * layout.PLANES_PER_SEAT + layout.SHARED_COUNTS].flat
    game.players = players
    game.dealt = False
    game.goal_rule = _within(table[layout.GOAL_RULE], len(GOAL_RULES) - 1)
    game.hand_rule = _within(table[layout.HAND_RULE], len(HAND_RULES) - 1)
    game.to_move = _within(table[layout.TO_MOVE], players - 1)
    game.finisher = _within(table[layout.FINISHER], players) - 1
    game.drawn = _within(table[layout.SLOT_CARD + DRAWN_SLOT], widened(MAX_SHAPES)) - 1
    unseen = 0
    for card in range(MAX_SHAPES):
        game.hidden[card] = _within(table[layout.UNSEEN + card], MAX_CARDS - unseen)
        unseen += game.hidden[card]
    game.deck_size = _within(table[layout.DECK_SIZE], unseen)
    for place_in_hand in range(HAND_SIZE):
        card = _within(table[layout.SLOT_CARD + 1 + place_in_hand], widened(MAX_SHAPES)) - 1
        game.seats[0].hand[place_in_hand] = card
        if card != NO_CARD:
            game.hidden[card] += 1


@routine
def count_unseen(game: Record, seat: int, unseen: np.ndarray) -> int:
    """Write the copies of each card that a seat cannot see, and return their sum."""
    for card in range(MAX_SHAPES):
        unseen[card] = game.hidden[card]
    for place_in_hand in range(HAND_SIZE):
        card = game.seats[seat].hand[place_in_hand]
        if card != NO_CARD:
            unseen[card] -= 1
    return total(load(unseen, 0) + load(unseen, LANES))


@routine
def deal_unseen(rng: np.ndarray, game: Record) -> None:
    """Shuffle the cards that seat 0 cannot see into the deck and the other hands."""
    unseen = scratch(MAX_SHAPES, np.int8)
    count_unseen(game, widened(0), unseen)
    shuffle_deck(rng, game, unseen)
    for seat in range(1, game.players):
        hand = game.seats[seat].hand
        for place_in_hand in range(HAND_SIZE):
            if hand[place_in_hand] != NO_CARD:
                hand[place_in_hand] = take_top_card(game) if game.deck_size else NO_CARD


@inlined
def read_positions(mask: np.ndarray, positions: np.ndarray) -> bool:
    """What `find_moves` gives, for the moves that a mask allows."""
    for pose in range(POSES):
        positions[pose] = gather(mask, pose * CELLS)
    return mask[STRIKE] != 0


@routine
def read_mask(mask: np.ndarray, actions: np.ndarray) -> int:
    """Write the actions that a mask allows, and return how many they are."""
    positions = scratch(POSES, np.uint64)
    return list_actions(positions, read_positions(mask, positions), actions)
