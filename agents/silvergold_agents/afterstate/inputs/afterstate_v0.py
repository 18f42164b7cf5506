"""The position after a move, before any earned card is seen, as keys into the value network's tables.

This is version 0, which is released and never changes.
"""

import numpy as np

from silvergold_agents.afterstate.inputs.access_v0 import write_access, write_covering_cards
from silvergold_agents.afterstate.inputs.counts_v0 import (
    COUNT_FEATURES,
    COUNTS,
    HAND_CARDS,
    KNOWN_GOAL_RULES,
    KNOWN_HAND_RULES,
    OPEN_GOALS,
    SCORE,
    USUAL_SIZES,
    known_rules,
    points_in_reach,
)
from silvergold_agents.afterstate.inputs.patterns import DIAMONDS, RING_CLASSES, diamond_class, ring_pattern
from silvergold_agents.afterstate.inputs.record import record_of, table_starts
from silvergold_agents.afterstate.layers import weight_shapes
from silvergold_env.engine.bits import CELLS, EMPTY, Board, lowest_cell, without_lowest
from silvergold_env.engine.jit.compiler import routine, widened
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.engine.jit.simd_floats import WIDTH
from silvergold_env.engine.state import (
    HAND_SIZE,
    MAX_GOALS,
    MAX_PLAYERS,
    MAX_SHAPES,
    NO_CARD,
    NOBODY,
    Record,
)
from silvergold_env.engine.turn import cards_earned, hand_is_ever_playable, open_goals

_NUMBERS = 16  # goals' numbers are told apart up to 15
_STANDINGS = 2 * _NUMBERS * _NUMBERS  # a goal's number, what it lacks, and whether it is dead
_TURNS = 14
_LEAD = 32
_HANDS = HAND_SIZE + 1
_CARDS = MAX_SHAPES + 1
_FEW = 4

_RING, _FREE_NEARBY, _WANTED_NEARBY, _LOW_CARDS, _HIGH_CARDS, _ACCESS, _CELL_GOAL, CELL_ROWS = table_starts(
    int(RING_CLASSES.max()) + 1, DIAMONDS, DIAMONDS, 512, 512, 512, _STANDINGS
)
_STANDING, _GOAL_CARD, _GOAL_COPIES, _GOAL_TIME, GOAL_ROWS = table_starts(
    _STANDINGS, _CARDS * _FEW * _HANDS, _FEW * 8, _TURNS * _HANDS * KNOWN_HAND_RULES * 2
)
_RULES, _DECK, _TIME, _SCORE_LEAD, _REACH_LEAD, _EARNED, _HELD, GAME_ROWS = table_starts(
    MAX_PLAYERS * KNOWN_GOAL_RULES * KNOWN_HAND_RULES,
    64,
    _TURNS * 3,
    2 * _LEAD + 1,
    2 * _LEAD + 1,
    _HANDS * _HANDS,
    _CARDS,
)
GATE_ROWS = _STANDINGS
CELL_KEYS, GOAL_KEYS, GAME_KEYS = 7, 4, 6 + HAND_SIZE
DENSE_FEATURES = 2 * WIDTH  # the counts, then the unseen cards
RECORD = record_of("afterstate-v0", COUNTS, [CELL_ROWS, GOAL_ROWS, GAME_ROWS, DENSE_FEATURES])
WEIGHT_SHAPES = weight_shapes(CELL_ROWS, GATE_ROWS, GOAL_ROWS, GAME_ROWS, DENSE_FEATURES)

# Free cells are listed goal by goal, and the plain ones last.
ISLAND_KEYS = np.dtype(
    [
        ("dense", "f4", (DENSE_FEATURES,)),
        ("cell_keys", "i4", (CELLS, CELL_KEYS)),
        ("first_cell", "i4", (MAX_GOALS + 2,)),
        ("goal_keys", "i4", (MAX_GOALS, GOAL_KEYS)),  # the first is the goal's standing, which also picks its gate
    ],
    align=True,
)


@routine
def turns_left(game: Record) -> int:
    return 0 if game.finisher != NOBODY else min(game.deck_size // game.players, _TURNS - 1)


@routine
def _write_goal_keys(game: Record, seat: int, features: Record, lane: int, keys: np.ndarray) -> None:
    player = game.seats[seat]
    hand = (turns_left(game) * _HANDS + features.counts[HAND_CARDS, lane]) * KNOWN_HAND_RULES + known_rules(game)[1]
    for goal in range(MAX_GOALS):
        left, card = max(features.left[goal, lane], 0), player.goal_card[goal]
        standing = min(player.number[goal], _NUMBERS - 1) * _NUMBERS + min(left, _NUMBERS - 1)
        keys[goal, 0] = _STANDING + 2 * standing + (features.dead[goal, lane] != 0)
        keys[goal, 1], keys[goal, 2] = _GOAL_CARD, _GOAL_COPIES
        keys[goal, 3] = _GOAL_TIME + 2 * hand + (seat != game.to_move)
        if card != NO_CARD and left:
            in_hand, few_left = 0, min(left, _FEW - 1)
            for place in range(HAND_SIZE):
                in_hand += features.held[place, lane] == card
            keys[goal, 1] += ((card + 1) * _FEW + few_left) * _HANDS + in_hand
            keys[goal, 2] += few_left * 8 + min(features.unseen[card], 7)


@routine
def write_island(game: Record, seat: int, covered: Board, features: Record, lane: int, island: Record) -> None:
    """The keys of a seat's island once `covered` is, from that position's lane of `features`."""
    player = game.seats[seat]
    free, wanted = player.free & ~covered, features.wanted[lane]
    for index in range(COUNT_FEATURES):
        island.dense[index] = features.counts[index, lane] / USUAL_SIZES[index]
    for index in range(COUNT_FEATURES, DENSE_FEATURES):
        island.dense[index] = (
            features.unseen[index - COUNT_FEATURES] / 4 if index - COUNT_FEATURES < MAX_SHAPES else 0.0
        )
    _write_goal_keys(game, seat, features, lane, island.goal_keys)

    low_cards, high_cards, access = scratch(CELLS, np.uint8), scratch(CELLS, np.uint8), scratch(CELLS, np.uint8)
    write_covering_cards(game, features, lane, widened(0), low_cards)
    write_covering_cards(game, features, lane, widened(8), high_cards)
    write_access(player, free, features, lane, access)

    listed, rest = 0, free
    for group in range(MAX_GOALS + 1):
        island.first_cell[group] = listed
        cells = rest & player.symbols[group] if group < MAX_GOALS else rest
        standing = island.goal_keys[group, 0] if group < MAX_GOALS else 0
        rest &= ~cells
        is_wanted = 256 * ((cells & wanted) != EMPTY)
        while cells:
            cell, keys = lowest_cell(cells), island.cell_keys[listed]
            keys[0] = _RING + RING_CLASSES[ring_pattern(free, wanted, cell)]
            keys[1] = _FREE_NEARBY + diamond_class(free, cell)
            keys[2] = _WANTED_NEARBY + diamond_class(wanted, cell)
            keys[3] = _LOW_CARDS + is_wanted + low_cards[cell]
            keys[4] = _HIGH_CARDS + is_wanted + high_cards[cell]
            keys[5] = _ACCESS + is_wanted + access[cell]
            keys[6] = _CELL_GOAL + standing
            listed += 1
            cells = without_lowest(cells)
    island.first_cell[MAX_GOALS + 1] = listed


@routine
def _lead_key(lead: int) -> int:
    return min(max(lead, -_LEAD), _LEAD) + _LEAD


@routine
def write_game_keys(game: Record, features: Record, lane: int, rival: int, rivals: Record, keys: np.ndarray) -> None:
    """`rivals` are the features of the seat `rival`, who may be NOBODY."""
    mover, counts = game.seats[game.to_move], features.counts
    finishing = 1 if game.finisher != NOBODY else 2 * (counts[OPEN_GOALS, lane] == 0)
    earned = cards_earned(open_goals(mover) - counts[OPEN_GOALS, lane], counts[HAND_CARDS, lane])
    goal_rule, hand_rule = known_rules(game)
    keys[0] = _RULES + ((game.players - 1) * KNOWN_GOAL_RULES + goal_rule) * KNOWN_HAND_RULES + hand_rule
    keys[1] = _DECK + min(game.deck_size, 63)
    keys[2] = _TIME + 3 * turns_left(game) + finishing
    keys[3], keys[4] = _SCORE_LEAD + _LEAD, _REACH_LEAD + _LEAD
    if rival != NOBODY:
        keys[3] = _SCORE_LEAD + _lead_key(counts[SCORE, lane] - rivals.counts[SCORE, 0])
        keys[4] = _REACH_LEAD + _lead_key(
            points_in_reach(mover, features, lane) - points_in_reach(game.seats[rival], rivals, 0)
        )
    keys[5] = _EARNED + counts[HAND_CARDS, lane] * _HANDS + (earned if hand_is_ever_playable(game) else 0)
    for place in range(HAND_SIZE):
        keys[6 + place] = _HELD + features.held[place, lane] + 1
