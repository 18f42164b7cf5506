"""What the mover knows after each of its moves, before any card is drawn."""

import numpy as np

from silvergold_env.engine.bits import EMPTY
from silvergold_env.engine.jit.compiler import inlined, kernel, widened
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.engine.masks import list_actions, read_mask, read_positions
from silvergold_env.engine.observation.v0 import CARDS_IN_HAND
from silvergold_env.engine.observation.versions import read_observation, write_observation
from silvergold_env.engine.state import ACTIONS, DRAWN_SLOT, GAME, HAND_SIZE, NO_CARD, POSES, STRIKE, Record
from silvergold_env.engine.turn import find_moves, hand_card_after, hand_size, is_over, play, slot_of

ILLEGAL = -1


@inlined
def play_unseen(before: Record, after: Record, cards: Record, action: int) -> tuple[int, bool]:
    """Play a legal move on `after`, a copy of `before`, and forget the cards that it drew.

    The next turn's card goes back on the deck. Earned cards stay off it, and their slots are left empty.
    Returns the size of the mover's hand, which counts them, and whether the game is over.
    """
    play(after, cards, action)
    mover = after.seats[before.to_move]
    in_hand, done = hand_size(mover), is_over(after)
    slot = DRAWN_SLOT if action == STRIKE else slot_of(action)
    for place_in_hand in range(HAND_SIZE):
        mover.hand[place_in_hand] = hand_card_after(before, place_in_hand, slot)
    if not done:
        after.hidden[after.drawn] += 1
        after.deck_size += 1
        after.drawn = NO_CARD
    return in_hand, done


@inlined
def _count_moves(game: Record, cards: Record, mask: np.ndarray) -> int:
    """How many moves a mask allows, or ILLEGAL if the rules forbid one of them."""
    allowed, legal = scratch(POSES, np.uint64), scratch(POSES, np.uint64)
    strike_is_allowed, may_strike = read_positions(mask, allowed), find_moves(game, cards, legal)
    forbidden = EMPTY
    for pose in range(POSES):
        forbidden |= allowed[pose] & ~legal[pose]
    if forbidden or (strike_is_allowed and not may_strike):
        return ILLEGAL
    return list_actions(allowed, strike_is_allowed, scratch(ACTIONS, np.int16))


@kernel
def read_games(
    given: np.ndarray, masks: np.ndarray, cards: np.ndarray, games: np.ndarray, shown: np.ndarray, moves: np.ndarray
) -> None:
    """Write each observation's game, the planes which that game shows, and the number of its moves."""
    for row in range(len(games)):
        read_observation(given[row], cards[0], games[row])
        write_observation(games[row], cards[0], widened(0), shown[row])
        moves[row] = _count_moves(games[row], cards[0], masks[row])


@kernel
def write_afterstates(games: np.ndarray, masks: np.ndarray, cards: np.ndarray, seat_table: int, out: tuple) -> None:
    """`seat_table` is the plane of the observer's counts."""
    rows, actions, observations, score_changes, done = out
    listed, after, index = scratch(ACTIONS, np.int16), scratch(1, GAME), 0
    for row in range(len(games)):
        for move in range(read_mask(masks[row], listed)):
            rows[index], actions[index], after[0] = row, listed[move], games[row]
            in_hand, done[index] = play_unseen(games[row], after[0], cards[0], widened(listed[move]))
            write_observation(after[0], cards[0], widened(0), observations[index])
            observations[index, seat_table].flat[CARDS_IN_HAND] = in_hand
            score_changes[index] = after[0].seats[0].score - games[row].seats[0].score
            index += 1
