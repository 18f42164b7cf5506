"""A turn: which moves are legal, and what a move does."""

from typing import Any

import numpy as np

from silvergold_env.engine.bits import (
    CELLS,
    EMPTY,
    FULL,
    Board,
    beside,
    count,
    holds,
    lowest_cell,
    moved_left,
    moved_up,
    without_lowest,
)
from silvergold_env.engine.compiler import routine
from silvergold_env.engine.records import (
    CHOOSE,
    COVER,
    DRAWN_ONLY,
    DRAWN_SLOT,
    HAND_SIZE,
    MAX_COUNT,
    MAX_GOALS,
    NO_CARD,
    NOBODY,
    ORIENTATIONS,
    SLOTS,
    STRIKE,
    Record,
)


@routine
def is_over(game: Record) -> bool:
    return game.drawn == NO_CARD


@routine
def slot_of(action: int) -> int:
    return action // (ORIENTATIONS * CELLS)


@routine
def card_in(game: Record, seat: int, slot: int) -> Any:
    return np.int64(game.drawn if slot == DRAWN_SLOT else game.seats[seat].hand[slot - 1])


@routine
def playable_card(game: Record, slot: int) -> Any:
    """The mover's card in a slot, if `hand_rule` lets it be placed."""
    if is_over(game) or (game.hand_rule == DRAWN_ONLY and slot != DRAWN_SLOT):
        return np.int64(NO_CARD)
    return card_in(game, game.to_move, slot)


@routine
def touching_cells(land: Board, free: Board) -> Board:
    """The cells of which a new shape must cover one: those beside earlier shapes, or any for the first shape."""
    covered = land & ~free
    return beside(covered) if covered else FULL


@routine
def placements(free: Board, touching: Board, shape: Board, positions: Board) -> Board:
    """Those of `positions` at which the shape lies wholly on free land and covers a touching cell."""
    touches = EMPTY
    while shape:
        offset = np.uint64(lowest_cell(shape))
        positions &= free >> offset
        touches |= touching >> offset
        shape = without_lowest(shape)
    return positions & touches


@routine
def find_moves(game: Record, cards: Record, positions: np.ndarray) -> bool:
    """Fill `positions` with the legal positions of each pose, and say whether the strike is legal."""
    mover = game.seats[game.to_move]
    touching = touching_cells(mover.land, mover.free)
    may_strike = not is_over(game)
    for slot in range(SLOTS):
        card = playable_card(game, slot)
        fits = EMPTY
        for orientation in range(ORIENTATIONS):
            found = EMPTY
            if card != NO_CARD:
                shape = cards.shape[card, orientation]
                found = placements(mover.free, touching, shape, cards.positions[card, orientation])
            positions[slot * ORIENTATIONS + orientation] = found
            fits |= found
        if fits and (slot == DRAWN_SLOT or game.hand_rule == CHOOSE):
            may_strike = False
    return may_strike


@routine
def is_legal(game: Record, cards: Record, action: int, positions: np.ndarray) -> bool:
    """Whether an action in range is legal. `positions` is room to work in."""
    if action == STRIKE:
        return find_moves(game, cards, positions)
    card, orientation = playable_card(game, slot_of(action)), action // CELLS % ORIENTATIONS
    if card == NO_CARD:
        return False
    mover = game.seats[game.to_move]
    touching = touching_cells(mover.land, mover.free)
    found = placements(mover.free, touching, cards.shape[card, orientation], cards.positions[card, orientation])
    return holds(found, action % CELLS)


@routine
def cells_of(cards: Record, card: int, action: int) -> Board:
    """The cells that a placement of a card covers."""
    return cards.shape[card, action // CELLS % ORIENTATIONS] << np.uint64(action % CELLS)


@routine
def goal_score(number: int, progress: int) -> int:
    return number * (progress == number) - number * (progress == 0)


@routine
def progress_after(player: Record, goal_rule: int, goal: int, card: int, cells: Board) -> int:
    """A goal's progress once a card has covered `cells`."""
    if goal_rule == COVER:
        return player.progress[goal] + count(player.symbols[goal] & cells)
    return min(player.progress[goal] + (player.goal_card[goal] == card), player.number[goal])


@routine
def place(game: Record, player: Record, card: int, cells: Board) -> int:
    """Cover cells with a card, and return how many goals that completed."""
    player.free &= ~cells
    player.joined_right |= cells & moved_left(cells)
    player.joined_down |= cells & moved_up(cells)
    completed = score = 0
    for goal in range(MAX_GOALS):
        number, progress = player.number[goal], progress_after(player, game.goal_rule, goal, card, cells)
        completed += (progress == number) & (player.progress[goal] != number)
        player.progress[goal] = progress
        score += goal_score(number, progress)
    player.score = score
    return completed


@routine
def has_finished(player: Record) -> bool:
    left = 0
    for goal in range(MAX_GOALS):
        left += player.number[goal] - player.progress[goal]
    return left == 0


@routine
def take_top_card(game: Record) -> int:
    game.deck_size -= 1
    return game.deck[game.deck_size]


@routine
def draw_earned_cards(game: Record, player: Record, earned: int) -> None:
    for place_in_hand in range(HAND_SIZE):
        if earned > 0 and game.deck_size > 0 and player.hand[place_in_hand] == NO_CARD:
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
    if game.hand_rule == CHOOSE:
        player.hand[slot - 1] = game.drawn
        game.hidden[game.drawn] += 1
    else:
        player.hand[slot - 1] = NO_CARD


@routine
def play(game: Record, cards: Record, action: int) -> None:
    """Make a legal move, then begin the next turn or end the game."""
    seat = np.int64(game.to_move)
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
            if game.finisher == NOBODY and has_finished(mover):
                game.finisher = seat
    following = seat + 1 if seat + 1 < game.players else 0
    if game.deck_size == 0 or following == game.finisher:
        game.drawn = NO_CARD
    else:
        begin_turn(game, following)
