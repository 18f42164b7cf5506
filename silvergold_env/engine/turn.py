"""A turn: which moves are legal, and what a move does.

A routine that takes `Ints` serves one move or eight at once, so features and search call it in place of a copy.
"""

from typing import Any

import numpy as np

from silvergold_env.engine.bits import (
    CELLS,
    EMPTY,
    FULL,
    Board,
    beside,
    holds,
    moved_left,
    moved_up,
)
from silvergold_env.engine.jit.compiler import inlined, routine, widened
from silvergold_env.engine.jit.simd import (
    Int64x8,
    Ints,
    count_each,
    each,
    load,
    minimum,
    non_zero_lanes,
    store,
    total,
    where_any,
)
from silvergold_env.engine.state import (
    CHOOSE,
    COVER,
    DRAWN_ONLY,
    DRAWN_SLOT,
    HAND_SIZE,
    MAX_COUNT,
    NO_CARD,
    NOBODY,
    ORIENTATIONS,
    POSES,
    SLOTS,
    STRIKE,
    Record,
)

_USUAL_SIZE = 5  # a loop of this fixed length serves every small card, with no branch to mispredict


@routine
def is_over(game: Record) -> bool:
    return game.drawn == NO_CARD


@routine
def slot_of(action: int) -> int:
    return action // (ORIENTATIONS * CELLS)


@routine
def orientation_of(action: int) -> int:
    return action // CELLS % ORIENTATIONS


@routine
def card_in(game: Record, seat: int, slot: int) -> Any:
    return widened(game.drawn if slot == DRAWN_SLOT else game.seats[seat].hand[slot - 1])


@routine
def hand_size(player: Record) -> int:
    cards = 0
    for place_in_hand in range(HAND_SIZE):
        cards += player.hand[place_in_hand] != NO_CARD
    return cards


@routine
def hand_is_ever_playable(game: Record) -> bool:
    """Whether `hand_rule` lets the cards in hand be placed on any turn. Features and the solver look ahead by this."""
    return game.hand_rule != DRAWN_ONLY


@routine
def hand_is_playable(game: Record) -> bool:
    """Whether `hand_rule` lets the mover place a card in hand on this turn."""
    return hand_is_ever_playable(game)


@routine
def playable_card(game: Record, slot: int) -> Any:
    """The mover's card in a slot, if `hand_rule` lets it be placed."""
    if is_over(game) or not (slot == DRAWN_SLOT or hand_is_playable(game)):
        return widened(NO_CARD)
    return card_in(game, widened(game.to_move), slot)


@routine
def touching_cells(land: Board, free: Board) -> Board:
    """The cells of which a new shape must cover one: those beside earlier shapes, or any for the first shape."""
    covered = land & ~free
    return beside(covered) if covered else FULL


@inlined
def placements(free: Board, touching: Board, cards: Record, card: int) -> Int64x8:
    """For each orientation, the positions at which a card lies wholly on free land and covers a touching cell."""
    if card == NO_CARD:
        return each(EMPTY)
    on_free_land, touches = load(cards.positions[card], 0), each(EMPTY)
    for index in range(_USUAL_SIZE):
        offsets = load(cards.offsets[card, index], 0)
        on_free_land, touches = on_free_land & free >> offsets, touches | touching >> offsets
    for index in range(_USUAL_SIZE, cards.size[card]):
        offsets = load(cards.offsets[card, index], 0)
        on_free_land, touches = on_free_land & free >> offsets, touches | touching >> offsets
    return on_free_land & touches


@routine
def must_be_played(game: Record, slot: int) -> bool:
    """Whether the card in a slot rules out the strike if it fits."""
    return slot == DRAWN_SLOT or game.hand_rule == CHOOSE


@inlined
def find_moves(game: Record, cards: Record, positions: np.ndarray) -> bool:
    """Fill `positions` with the legal positions of each pose, and say whether the strike is legal."""
    mover = game.seats[game.to_move]
    free, touching, forced = mover.free, touching_cells(mover.land, mover.free), each(EMPTY)
    for slot in range(SLOTS):
        found = placements(free, touching, cards, playable_card(game, slot))
        store(positions, slot * ORIENTATIONS, found)
        if must_be_played(game, slot):
            forced |= found
    return not (non_zero_lanes(forced) or is_over(game))


@routine
def strike_is_legal(game: Record, cards: Record) -> bool:
    mover = game.seats[game.to_move]
    touching = touching_cells(mover.land, mover.free)
    for slot in range(SLOTS):
        if must_be_played(game, slot) and non_zero_lanes(
            placements(mover.free, touching, cards, playable_card(game, slot))
        ):
            return False
    return not is_over(game)


@inlined
def poses_in_use(positions: np.ndarray) -> Any:
    """A bit for each pose that has a legal position."""
    poses = EMPTY
    for first in range(0, POSES, ORIENTATIONS):
        poses |= non_zero_lanes(load(positions, first)) << np.uint64(first)
    return poses


@routine
def cells_of(cards: Record, card: int, action: int) -> Board:
    """The cells that a placement of a card covers."""
    return cards.shape[card, orientation_of(action)] << np.uint64(action % CELLS)


@inlined
def is_legal(game: Record, cards: Record, action: int) -> bool:
    """Whether an action in range is legal."""
    if action == STRIKE:
        return strike_is_legal(game, cards)
    card = playable_card(game, slot_of(action))
    if card == NO_CARD or not holds(cards.positions[card, orientation_of(action)], action % CELLS):
        return False
    mover, cells = game.seats[game.to_move], cells_of(cards, card, action)
    return cells & ~mover.free == EMPTY and cells & touching_cells(mover.land, mover.free) != EMPTY


@routine
def goal_scores(numbers: Int64x8, progress: Int64x8) -> Int64x8:
    """A complete goal scores its number, a started one nothing, and an untouched one minus its number."""
    return (numbers & ~where_any(numbers - progress)) - (numbers & ~where_any(progress))


@routine
def _advance(goal_rule: int, goal: tuple[Ints, Ints, Ints, Ints], card: Ints, cells: Ints) -> Ints:
    """A goal's progress once a card has covered `cells`."""
    number, progress, symbols, goal_card = goal
    if goal_rule == COVER:
        return progress + count_each(symbols & cells)
    return progress + (~where_any(goal_card ^ card) & where_any(number - progress) & 1)


@routine
def progress_after(player: Record, goal_rule: int, card: int, cells: Board) -> Int64x8:
    """All eight goals' progress after one move."""
    goals = load(player.number, 0), load(player.progress, 0), load(player.symbols, 0), load(player.goal_card, 0)
    return _advance(goal_rule, goals, card, cells)


@routine
def goal_progress(player: Record, goal_rule: int, goal: int, cells: Ints, card: Ints) -> Ints:
    """One goal's progress after one move, or after each of eight."""
    own = widened(player.number[goal]), widened(player.progress[goal]), player.symbols[goal], player.goal_card[goal]
    return _advance(goal_rule, own, card, cells)


@routine
def _goals_open_at(player: Record, progress: Int64x8) -> int:
    return total(where_any(load(player.number, 0) - progress) & 1)


@routine
def open_goals(player: Record) -> int:
    return _goals_open_at(player, load(player.progress, 0))


@inlined
def place(game: Record, player: Record, card: int, cells: Board) -> int:
    """Cover cells with a card, and return how many goals that completed."""
    open_before = open_goals(player)
    progress = progress_after(player, game.goal_rule, card, cells)
    store(player.progress, 0, progress)
    player.score = total(goal_scores(load(player.number, 0), progress))
    player.free &= ~cells
    player.joined_right |= cells & moved_left(cells)
    player.joined_down |= cells & moved_up(cells)
    return open_before - open_goals(player)


@routine
def take_top_card(game: Record) -> int:
    game.deck_size -= 1
    return game.deck[game.deck_size]


@routine
def replacement(game: Record) -> int:
    """The card that takes the place of one that is played from the hand, or NO_CARD."""
    return widened(game.drawn if game.hand_rule == CHOOSE else NO_CARD)


@routine
def hand_card_after(game: Record, place_in_hand: int, slot_played: Ints) -> Ints:
    """What a place in the mover's hand holds after one move, or after each of eight, before earned cards are drawn.

    For a strike, `slot_played` is DRAWN_SLOT.
    """
    kept = where_any(slot_played ^ (place_in_hand + 1))
    return (kept & widened(game.seats[game.to_move].hand[place_in_hand])) | (~kept & replacement(game))


@routine
def cards_earned(completed: Ints, in_hand: Ints) -> Ints:
    """A card for each goal that a move completed, as far as the hand has room once the move's card has left it."""
    return minimum(completed, HAND_SIZE - in_hand)


@routine
def cards_drawn_by(game: Record, cards: Record, action: int) -> int:
    """How many earned cards a legal move would take from the deck."""
    if action == STRIKE:
        return 0
    mover, slot = game.seats[game.to_move], slot_of(action)
    card = card_in(game, widened(game.to_move), slot)
    progress = progress_after(mover, game.goal_rule, card, cells_of(cards, card, action))
    in_hand = 0
    for place_in_hand in range(HAND_SIZE):
        in_hand += hand_card_after(game, place_in_hand, slot) != NO_CARD
    return min(cards_earned(open_goals(mover) - _goals_open_at(mover, progress), in_hand), game.deck_size)


@routine
def draw_earned_cards(game: Record, player: Record, completed: int) -> None:
    earned = min(cards_earned(completed, hand_size(player)), game.deck_size)
    for place_in_hand in range(HAND_SIZE):
        if earned > 0 and player.hand[place_in_hand] == NO_CARD:
            player.hand[place_in_hand] = take_top_card(game)
            earned -= 1


@routine
def begin_turn(game: Record, seat: int) -> None:
    game.to_move = seat
    game.drawn = take_top_card(game)
    game.hidden[game.drawn] -= 1


@routine
def spend_hand_card(game: Record, player: Record, slot: int) -> None:
    game.hidden[player.hand[slot - 1]] -= 1
    player.hand[slot - 1] = card = replacement(game)
    if card != NO_CARD:
        game.hidden[card] += 1


@inlined
def play(game: Record, cards: Record, action: int) -> None:
    """Make a legal move, then begin the next turn or end the game."""
    seat = widened(game.to_move)
    mover = game.seats[seat]
    if action == STRIKE:
        mover.strikes = min(mover.strikes + 1, MAX_COUNT)
    else:
        slot = slot_of(action)
        card = card_in(game, seat, slot)
        completed = place(game, mover, card, cells_of(cards, card, action))
        if slot != DRAWN_SLOT:
            spend_hand_card(game, mover, slot)
        if completed:
            draw_earned_cards(game, mover, completed)
            if game.finisher == NOBODY and open_goals(mover) == 0:
                game.finisher = seat
    following = seat + 1 if seat + 1 < game.players else 0
    if game.deck_size == 0 or following == game.finisher:
        game.drawn = NO_CARD
    else:
        begin_turn(game, following)
