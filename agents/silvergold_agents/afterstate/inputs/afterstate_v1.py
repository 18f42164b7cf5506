"""Version 1 of the afterstate's keys, which never changes: version 0, with clean placements and regions."""

import numpy as np

from silvergold_agents.afterstate.inputs import afterstate_v0, clean_placements_v1, counts_v0
from silvergold_agents.afterstate.inputs.afterstate_v0 import turns_left
from silvergold_agents.afterstate.inputs.clean_placements_v1 import CLEAN_FEATURES, write_clean_features
from silvergold_agents.afterstate.inputs.counts_v0 import ODDS_BITS, SEAT_FEATURES
from silvergold_agents.afterstate.inputs.record import record_of, table_starts
from silvergold_agents.afterstate.inputs.regions import TOO_MANY, cards_to_cover, first_region
from silvergold_agents.afterstate.layers import island_keys, weight_shapes
from silvergold_agents.moves.terrain import dead_ends
from silvergold_env.engine.bits import (
    CELLS,
    EMPTY,
    SIDE,
    Board,
    count,
    lowest_cell,
    moved_left,
    moved_up,
    spread,
    without_lowest,
)
from silvergold_env.engine.jit.bitboards import add_where
from silvergold_env.engine.jit.compiler import routine, widened
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.engine.jit.simd import LANES, each, load
from silvergold_env.engine.jit.simd_floats import WIDTH
from silvergold_env.engine.state import HAND_SIZE, MAX_GOALS, MAX_SHAPES, NO_CARD, NOBODY, Record

_FEW = 4
_SMALL = 16  # regions of fewer cells are told apart by their outline
_MOST_WANTED = 12
_SPANS = 5
_TURNS = 14
_REGION_KEYS = 2 * CELLS
_USUAL_SIZES = np.array([each_count.usual_size for each_count in clean_placements_v1.COUNTS], np.float32)
_CLEAN_COUNTS = len(_USUAL_SIZES)
_REGIONS, _WANTED_REGIONS, _WITHIN_HAND, _FINISHING_HAND, _FINISHING_CARDS, _CARD_FITS = range(
    _CLEAN_COUNTS, _CLEAN_COUNTS + 6
)

# Each table begins with version 0's rows, so that a network of that version is one of this with zeros added.
_, _CLEAN_CARDS, _CLEAN_ACCESS, _OUTLINE, _SLACK, _HELD, _TIME, _FREE, CELL_ROWS = table_starts(
    afterstate_v0.CELL_ROWS,
    512,
    512,
    (_SMALL * _FEW * _FEW + CELLS + 1),
    (_MOST_WANTED + 1) * _FEW * (TOO_MANY + 1),
    MAX_SHAPES + 1,
    _TURNS * (HAND_SIZE + 1) * 2,
    CELLS + 1,
)
_, _SPAN, GOAL_ROWS = table_starts(afterstate_v0.GOAL_ROWS, (_FEW + 2) * _SPANS * _SPANS)
CELL_KEYS, CONTEXT_KEYS, DENSE_FEATURES = 4, HAND_SIZE + 2, WIDTH  # besides version 0's
RECORD = record_of(
    "afterstate-v1",
    counts_v0.COUNTS + clean_placements_v1.COUNTS,
    [CELL_ROWS, GOAL_ROWS, afterstate_v0.GAME_ROWS, DENSE_FEATURES],
)

_DENSE = afterstate_v0.DENSE_FEATURES + DENSE_FEATURES
WEIGHT_SHAPES = weight_shapes(CELL_ROWS, afterstate_v0.GATE_ROWS, GOAL_ROWS, afterstate_v0.GAME_ROWS, _DENSE)
ISLAND_KEYS = island_keys(afterstate_v0.CELL_KEYS + CELL_KEYS, afterstate_v0.GOAL_KEYS + 1, CONTEXT_KEYS, _DENSE)
_FEATURES = np.dtype([("v0", SEAT_FEATURES, (1,)), ("clean", CLEAN_FEATURES, (1,))], align=True)
TURN = np.dtype([("own", _FEATURES, (1,)), ("rivals", _FEATURES, (1,)), ("rival", "i8")], align=True)


@routine
def _outline_key(region: Board) -> int:
    """A small region's size, 2x2 blocks and dead ends nearly fix its shape."""
    size = count(region)
    if size >= _SMALL:
        return _OUTLINE + _SMALL * _FEW * _FEW + size
    pairs = region & moved_left(region)
    blocks, ends = count(pairs & moved_up(pairs)), count(dead_ends(region))
    return _OUTLINE + (size * _FEW + min(blocks, _FEW - 1)) * _FEW + min(ends, _FEW - 1)


@routine
def _write_regions(cards: Record, free: Board, wanted: Board, hand: tuple, keys: np.ndarray, dense: np.ndarray) -> None:
    """Write two keys for each free cell, which describe its region."""
    rest, regions, wanted_regions, within_hand, needed = free, 0, 0, 0, 0
    while rest:
        cells = first_region(rest)
        rest &= ~cells
        to_cover, spare = count(cells & wanted), count(cells & ~wanted)
        covering = cards_to_cover(cards, cells, cells & wanted, hand)
        slack = _SLACK + (min(to_cover, _MOST_WANTED) * _FEW + min(spare, _FEW - 1)) * (TOO_MANY + 1) + covering
        regions, wanted_regions, needed = regions + 1, wanted_regions + (to_cover > 0), needed + covering
        within_hand += to_cover * (covering < TOO_MANY)
        outline = _outline_key(cells)
        while cells:
            keys[lowest_cell(cells)], keys[CELLS + lowest_cell(cells)] = outline, slack
            cells = without_lowest(cells)
    if wanted_regions > 1 and needed < TOO_MANY:  # two regions may need the same card
        needed = cards_to_cover(cards, free, wanted, hand)
    dense[_REGIONS], dense[_WANTED_REGIONS], dense[_WITHIN_HAND] = regions / 4, wanted_regions / 2, within_hand / 6
    dense[_FINISHING_HAND], dense[_FINISHING_CARDS] = needed < TOO_MANY, needed * (needed < TOO_MANY) / 2


@routine
def _span_key(cells: Board) -> int:
    """How many cells a goal lacks, and the sides of the box around them, which say if one card could complete it."""
    if cells == EMPTY or count(cells) > _FEW:
        return _SPAN + min(count(cells), _FEW + 1) * _SPANS * _SPANS
    top, bottom, left, right, rest = lowest_cell(cells) // SIDE, 0, SIDE, 0, cells
    while rest:
        bottom, column = divmod(lowest_cell(rest), SIDE)
        left, right, rest = min(left, column), max(right, column), without_lowest(rest)
    height, width = min(bottom - top, _SPANS - 1), min(right - left, _SPANS - 1)
    return _SPAN + (count(cells) * _SPANS + min(height, width)) * _SPANS + max(height, width)


@routine
def _write_clean_planes(
    game: Record, clean: Record, lane: int, hand: tuple, cards: np.ndarray, access: np.ndarray
) -> None:
    """Who could cover each cell cleanly: in `cards` the first eight kinds, and in `access` the hand and the odds."""
    spread(EMPTY, cards, 0)
    spread(EMPTY, access, 0)
    for card in range(8):
        add_where(cards, clean.reach[card, lane] if game.hidden[card] else EMPTY, 1 << card)
    for card in hand:
        add_where(access, clean.reach[card, lane] if card != NO_CARD else EMPTY, 1)
    for bit in range(ODDS_BITS):
        add_where(access, clean.digits[bit, lane], _FEW << bit)


@routine
def _write_island(
    game: Record, seat: int, shapes: Record, covered: Board, features: Record, lane: int, island: Record
) -> None:
    """The keys of a seat's island once `covered` is, from that position's lane of `features`."""
    player, counts, clean = game.seats[seat], features.v0[0], features.clean[0]
    afterstate_v0.write_island(game, seat, covered, counts, lane, island)
    dense, first_key = island.dense[afterstate_v0.DENSE_FEATURES :], afterstate_v0.CELL_KEYS
    free, wanted = player.free & ~covered, counts.wanted[lane]
    hand = counts.held[0, lane], counts.held[1, lane], counts.held[2, lane]
    for index in range(_CLEAN_COUNTS):
        dense[index] = clean.counts[index, lane] / _USUAL_SIZES[index]
    for card in range(MAX_SHAPES):
        dense[_CARD_FITS + card] = counts.unseen[card] * (clean.fits[card, lane] > 0) / 4
    for place in range(HAND_SIZE):
        island.context_keys[place] = _HELD + hand[place] + 1
    time = turns_left(game) * (HAND_SIZE + 1) + counts.counts[counts_v0.HAND_CARDS, lane]
    island.context_keys[HAND_SIZE] = _TIME + 2 * time + (seat != game.to_move)
    island.context_keys[HAND_SIZE + 1] = _FREE + count(free)
    island.contexts, island.first_context_key[0], island.first_context_key[1] = 1, 0, CONTEXT_KEYS

    cards, access, regions = scratch(CELLS, np.uint8), scratch(CELLS, np.uint8), scratch(_REGION_KEYS, np.int32)
    _write_clean_planes(game, clean, lane, hand, cards, access)
    _write_regions(shapes.cards[0], free, wanted, hand, regions, dense)
    listed, rest = 0, free
    for group in range(MAX_GOALS + 1):
        cells = rest & player.symbols[group] if group < MAX_GOALS else rest
        if group < MAX_GOALS:
            of_goal = island.goal_keys[group]
            for index in range(afterstate_v0.GOAL_KEYS, 0, -1):  # the order of a sum decides how it rounds
                of_goal[index] = of_goal[index - 1]
            island.gate_keys[group], of_goal[0] = of_goal[1], _span_key(cells & wanted)
        rest &= ~cells
        is_wanted = 256 * ((cells & wanted) != EMPTY)
        while cells:
            cell, keys = lowest_cell(cells), island.cell_keys[listed, first_key:]
            keys[0], keys[1] = _CLEAN_CARDS + is_wanted + cards[cell], _CLEAN_ACCESS + is_wanted + access[cell]
            keys[2], keys[3] = regions[cell], regions[CELLS + cell]
            island.context_of_cell[listed] = 0
            listed += 1
            cells = without_lowest(cells)


@routine
def write_rival(shapes: Record, game: Record, turn: Record, island: Record) -> bool:
    """Of the mover's opponents, it reads the one with the most points in reach."""
    features = turn.rivals[0]
    counts_v0.count_cards(game, features.v0[0])
    turn.rival = counts_v0.features_of_rival(game, shapes.cards[0], features.v0[0])
    if turn.rival != NOBODY:
        write_clean_features(game, turn.rival, shapes, each(0), features.v0[0], features.clean[0])
        _write_island(game, turn.rival, shapes, EMPTY, features, widened(0), island)
    return turn.rival != NOBODY


@routine
def write_afterstate(
    shapes: Record, game: Record, turn: Record, moves: Record, move: int, island: Record, game_keys: np.ndarray
) -> None:
    features, lane, mover = turn.own[0], move % LANES, widened(game.to_move)
    if lane == 0:  # they are counted for eight moves at once
        counts_v0.count_cards(game, features.v0[0])
        counts_v0.features_after_moves(game, shapes.cards[0], moves, move, features.v0[0])
        write_clean_features(game, mover, shapes, load(moves.cells, move), features.v0[0], features.clean[0])
    _write_island(game, mover, shapes, moves.cells[move], features, lane, island)
    afterstate_v0.write_game_keys(game, features.v0[0], lane, turn.rival, turn.rivals[0].v0[0], game_keys)
