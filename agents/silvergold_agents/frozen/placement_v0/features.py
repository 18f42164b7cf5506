"""Observations and masks as the placement network reads them. This is version 0, which never changes.

Only the allowed moves are listed, about 50 a turn. All comes from the observation, and none of it
depends on the number of players, on the seat, or on which way up the island lies.
"""

import numpy as np

from silvergold_agents.afterstate.inputs.counts_v0 import (
    COUNT_FEATURES,
    COUNTS,
    KNOWN_GOAL_RULES,
    KNOWN_HAND_RULES,
    SCORE,
    SEAT_FEATURES,
    USUAL_SIZES,
    count_cards,
    features_after_moves,
    features_of_rival,
    features_of_seat,
    known_rules,
    points_in_reach,
)
from silvergold_agents.afterstate.inputs.patterns import ring_pattern
from silvergold_agents.afterstate.inputs.record import record_of
from silvergold_agents.frozen.placement_v0.details import DETAIL_ROWS, DETAIL_SLOTS, write_changes, write_details
from silvergold_agents.frozen.placement_v0.inputs import PlacementFeatures
from silvergold_agents.interface import refuse_empty_masks
from silvergold_agents.moves.move_list import drop_empty_seats, is_last_move, read_turn, workspace
from silvergold_env.engine.bits import (
    CELLS,
    Board,
    lowest_cell,
    moved_down,
    moved_left,
    moved_right,
    moved_up,
    without_lowest,
)
from silvergold_env.engine.jit.compiler import kernel, routine, widened
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.engine.jit.simd import LANES
from silvergold_env.engine.masks import read_mask
from silvergold_env.engine.state import (
    ACTIONS,
    HAND_SIZE,
    MAX_PLAYERS,
    MAX_SHAPES,
    NO_CARD,
    NOBODY,
    Record,
)
from silvergold_env.game.lookup_tables import card_table
from silvergold_env.game.rules import Rules
from silvergold_env.game.turn_reader import read_turns

# A game's features: the mover's counts, the strongest rival's, and then these.
_RUNS = (1, 1, 1, 1, 1, 1, MAX_PLAYERS, KNOWN_GOAL_RULES, KNOWN_HAND_RULES, MAX_SHAPES, MAX_SHAPES, MAX_SHAPES)
(
    _LEAD,
    _LEAD_IN_REACH,
    _DECK,
    _TURNS_LEFT,
    _LAST_ROUND,
    _LAST_MOVE,
    _PLAYERS,
    _GOAL_RULE,
    _HAND_RULE,
    _UNSEEN,
    _HAND,
    _DRAWN,
    GAME_FEATURES,
) = (2 * COUNT_FEATURES + sum(_RUNS[:index]) for index in range(len(_RUNS) + 1))
LASTING = np.ones(GAME_FEATURES, bool)  # false for those that a move outdates without saying how
LASTING[[_LEAD, _LEAD_IN_REACH]] = LASTING[_DRAWN:] = False

# A move's keys are rows of one table: a card from the drawn slot, from the hand, the strike, then each pattern that
# the move makes, and then, negated, each pattern that it unmakes.
_STRIKE_KEY = 2 * MAX_SHAPES
CARD_KEYS = _STRIKE_KEY + 1


@routine
def _write_game_features(game: Record, cards: Record, now: Record, other: Record, dense: np.ndarray) -> None:
    """`now` are the features of the mover, and `other` is room to work in."""
    for index in range(GAME_FEATURES):
        dense[index] = now.counts[index, 0] / USUAL_SIZES[index] if index < COUNT_FEATURES else 0.0
    rival = features_of_rival(game, cards, other)
    if rival != NOBODY:
        for index in range(COUNT_FEATURES):
            dense[COUNT_FEATURES + index] = other.counts[index, 0] / USUAL_SIZES[index]
        dense[_LEAD] = np.tanh((now.counts[SCORE, 0] - other.counts[SCORE, 0]) / 16)
        lead_in_reach = points_in_reach(game.seats[0], now, 0) - points_in_reach(game.seats[rival], other, 0)
        dense[_LEAD_IN_REACH] = np.tanh(lead_in_reach / 8)
    dense[_DECK] = game.deck_size / 25
    dense[_TURNS_LEFT] = min(game.deck_size // game.players, 8) / 4
    dense[_LAST_ROUND] = game.finisher != NOBODY
    dense[_LAST_MOVE] = is_last_move(game)
    goal_rule, hand_rule = known_rules(game)
    dense[_PLAYERS + game.players - 1] = dense[_GOAL_RULE + goal_rule] = dense[_HAND_RULE + hand_rule] = 1.0
    dense[_DRAWN + max(game.drawn, 0)] = 1.0
    for card in range(MAX_SHAPES):
        dense[_UNSEEN + card] = now.unseen[card] / 4
    for place in range(HAND_SIZE):
        card = game.seats[0].hand[place]
        if card != NO_CARD:
            dense[_HAND + card] += 1.0


@routine
def _around(cells: Board) -> Board:
    rows = cells | moved_left(cells) | moved_right(cells)
    return rows | moved_up(rows) | moved_down(rows)


@routine
def _write_pattern_keys(
    boards: tuple[Board, Board, Board], classes: np.ndarray, before: np.ndarray, unmade: int, keys: np.ndarray, key: int
) -> int:
    """Write the keys of the patterns that change when `changed` cells do, and return the place of the next key."""
    free, wanted, changed = boards
    near = _around(changed) & (free | changed)
    while near:
        keys[key] = unmade + before[lowest_cell(near)]
        key += 1
        near = without_lowest(near)
    near = _around(changed) & free
    while near:
        keys[key] = CARD_KEYS + classes[ring_pattern(free, wanted, lowest_cell(near))]
        key += 1
        near = without_lowest(near)
    return key


@kernel
def _write_inputs(
    observations: np.ndarray,
    masks: np.ndarray,
    card_tables: np.ndarray,
    classes: np.ndarray,
    sizes: tuple[int, int],
    games: np.ndarray,
    lists: np.ndarray,
    dense: np.ndarray,
    cell_patterns: np.ndarray,
    details: np.ndarray,
    first_move: np.ndarray,
    actions: np.ndarray,
    cells: np.ndarray,
    changes: np.ndarray,
    first_key: np.ndarray,
    keys: np.ndarray,
) -> int:
    game, moves, cards = games[0], lists[0], card_tables[0]
    rings, patterns = sizes
    before, later = scratch(DETAIL_SLOTS, np.int32), scratch(DETAIL_SLOTS, np.int32)
    now, after = scratch(1, SEAT_FEATURES)[0], scratch(1, SEAT_FEATURES)[0]
    key = 0
    for index in range(len(masks)):
        read_turn(observations[index], masks[index], cards, game, moves)
        drop_empty_seats(game)
        count_cards(game, now)
        count_cards(game, after)
        features_of_seat(game, widened(0), cards, now)
        _write_game_features(game, cards, now, after, dense[index])
        free, wanted = game.seats[0].free, now.wanted[0]
        rest = free
        while rest:
            cell_patterns[index, lowest_cell(rest)] = classes[ring_pattern(free, wanted, lowest_cell(rest))]
            rest = without_lowest(rest)
        if patterns > rings:
            for slot in range(DETAIL_SLOTS):
                before[slot] = 0
            write_details(game, free, now, widened(0), before)
            for slot in range(DETAIL_SLOTS):
                details[index, slot] = rings + before[slot] if before[slot] else 0
        for start in range(0, moves.count, LANES):
            features_after_moves(game, cards, moves, start, after)
            for lane in range(min(LANES, moves.count - start)):
                row, at = first_move[index] + start + lane, start + lane
                actions[row], cells[row], first_key[row] = moves.action[at], moves.cells[at], key
                for count in range(COUNT_FEATURES):
                    changes[row, count] = after.counts[count, lane] - now.counts[count, 0]
                keys[key] = (
                    _STRIKE_KEY if moves.card[at] == NO_CARD else moves.card[at] + MAX_SHAPES * moves.from_hand[at]
                )
                key += 1
                if rings > 1:
                    boards = free & ~cells[row], after.wanted[lane], (cells[row] & free) | (wanted ^ after.wanted[lane])
                    key = _write_pattern_keys(boards, classes, cell_patterns[index], CARD_KEYS + patterns, keys, key)
                if patterns > rings:
                    write_details(game, free & ~cells[row], after, lane, later)
                    rows = CARD_KEYS + rings, CARD_KEYS + patterns + rings
                    key = write_changes(before, later, (wanted, after.wanted[lane]), rows, keys, key)
    first_key[len(actions)] = key
    return key


@kernel
def _count_moves(masks: np.ndarray, counts: np.ndarray) -> None:
    actions = scratch(ACTIONS, np.int16)
    for index in range(len(masks)):
        counts[index] = read_mask(masks[index], actions)


def encode_turns(
    observations: np.ndarray, masks: np.ndarray, rules: Rules, classes: np.ndarray, details: bool
) -> PlacementFeatures:
    observations, masks = read_turns(observations, masks, rules)
    games = len(masks)
    first_move = np.zeros(games + 1, np.int64)
    _count_moves(masks, first_move[1:])
    refuse_empty_masks(first_move[1:])
    moves = int(np.cumsum(first_move, out=first_move)[-1])
    slots = DETAIL_SLOTS * details
    inputs = PlacementFeatures(
        np.empty((games, GAME_FEATURES), np.float32),
        np.zeros((games, CELLS), np.int32),
        np.empty((games, slots), np.int32),
        first_move,
        np.empty(moves, np.int64),
        np.empty(moves, np.uint64),
        np.empty((moves, COUNT_FEATURES), np.float32),
        np.empty(moves + 1, np.int64),
        np.empty(moves * (2 + 2 * CELLS + 2 * slots), np.int32),
    )
    rings = int(classes.max()) + 1
    sizes = rings, rings + DETAIL_ROWS * details
    keys = _write_inputs(observations, masks, card_table(rules), classes, sizes, *workspace(), *inputs)
    return inputs._replace(keys=inputs.keys[:keys])


# For each of a game's features, whether `coverage: false` hides it.
FROM_CARDS = np.pad([count.from_cards for count in COUNTS] * 2, (0, GAME_FEATURES - 2 * COUNT_FEATURES))
RECORD = record_of("placement-v0", COUNTS, [GAME_FEATURES, CARD_KEYS, DETAIL_ROWS])
