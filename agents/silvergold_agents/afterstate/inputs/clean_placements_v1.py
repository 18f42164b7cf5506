"""Which cards could be placed without harm, for eight positions at once. This is version 1, which never changes.

A placement is *clean* if it walls in no wanted cell. A drawn card that fits must be played, unless a hand card is spent
in its place, so a card that fits only uncleanly is worse than one that does not fit at all.
"""

import functools

import numpy as np

from silvergold_agents.afterstate.inputs.counts_v0 import ODDS_BITS, add_odds, odds_at_least, put_counts
from silvergold_agents.afterstate.inputs.record import Count
from silvergold_env.engine.bits import CELLS, SIDE, beside, moved_down, moved_left, moved_right, moved_up
from silvergold_env.engine.jit.compiler import routine, widened
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.engine.jit.simd import LANES, Int64x8, count_each, each, load, store, where_any
from silvergold_env.engine.state import CARDS, HAND_SIZE, MAX_GOALS, MAX_SHAPES, ORIENTATIONS, Record
from silvergold_env.game.lookup_tables import card_table
from silvergold_env.game.rules import Rules

_DIRECTIONS = ((-1, 0), (1, 0), (0, -1), (0, 1))  # up, down, left, right; a set of them is a bit for each
_SETS_OF_SIDES = 2 ** len(_DIRECTIONS)
_MOST_NEIGHBOURS = CELLS + 4 * SIDE
_TRAPS = _SETS_OF_SIDES * LANES
_SIGN = 63
_ODDS_STEPS = (1, 4, 12)

COUNTS = (
    Count("odds_of_a_legal_fit", 6, 20, True),
    Count("odds_of_a_clean_fit", 6, 20, True),
    Count("odds_of_3_clean_fits", 6, 20, True),
    Count("odds_of_8_clean_fits", 6, 20, True),
    Count("hand_cards_with_a_clean_fit", 1, 2, True),
    *(
        count
        for step in _ODDS_STEPS
        for count in (
            Count(f"wanted_beyond_hand_with_clean_odds_under_{step}", 3, 5, True),
            Count(f"points_that_need_those_{step}", 8, 15, True),
        )
    ),
)

CLEAN_FEATURES = np.dtype(
    [
        ("counts", "i8", (len(COUNTS), LANES)),
        ("reach", "u8", (MAX_SHAPES, LANES)),  # the cells that each card could cover cleanly
        ("fits", "i8", (MAX_SHAPES, LANES)),  # how many of its clean placements are legal now
        ("digits", "u8", (ODDS_BITS, LANES)),  # the odds that the next card could cover a cell cleanly
    ],
    align=True,
)

# The engine's table of cards, with the cells beside each shape.
SHAPES = np.dtype(
    [
        ("cards", CARDS, (1,)),
        ("neighbours", "i8", (MAX_SHAPES, ORIENTATIONS)),
        ("sides", "u1", (MAX_SHAPES, ORIENTATIONS, _MOST_NEIGHBOURS)),  # where the shape lies, seen from a neighbour
        ("anchor", "u1", (MAX_SHAPES, ORIENTATIONS, _MOST_NEIGHBOURS)),  # the shape's cell on the first of those sides
    ],
    align=True,
)


@functools.lru_cache(maxsize=64)
def shape_table(rules: Rules) -> np.ndarray:
    table = np.zeros(1, SHAPES)
    table["cards"] = card_table(rules)
    for pose, board in np.ndenumerate(card_table(rules)["shape"][0]):
        cells = {divmod(cell, SIDE) for cell in range(CELLS) if int(board) >> cell & 1}
        neighbours = {(row + down, column + right) for row, column in cells for down, right in _DIRECTIONS} - cells
        table["neighbours"][0][pose] = len(neighbours)
        for index, (row, column) in enumerate(sorted(neighbours)):
            around = [(row + down, column + right) for down, right in _DIRECTIONS]
            table["sides"][0][pose][index] = sum(1 << side for side, cell in enumerate(around) if cell in cells)
            table["anchor"][0][pose][index] = next(
                row * SIDE + column for row, column in around if (row, column) in cells
            )
    return table


@routine
def _write_traps(free: Int64x8, wanted: Int64x8, traps: np.ndarray) -> None:
    """For each set of sides: the wanted cells with no free neighbour on any other, moved a step to the set's first."""
    free_beyond = moved_down(free), moved_up(free), moved_right(free), moved_left(free)
    for sides in range(1, _SETS_OF_SIDES):
        cells = wanted
        for side in range(len(free_beyond)):
            cells &= ~free_beyond[side] | -((sides >> side) & 1)
        if sides & 3:
            store(traps, sides * LANES, moved_up(cells) if sides & 1 else moved_down(cells))
        else:
            store(traps, sides * LANES, moved_left(cells) if sides & 4 else moved_right(cells))


@routine
def _try_card(
    shapes: Record, card: int, free: Int64x8, touching: Int64x8, traps: np.ndarray
) -> tuple[Int64x8, Int64x8, Int64x8]:
    """The cells that a card could cover cleanly, whether it has a legal placement, and how many of those are clean."""
    cards = shapes.cards[0]
    reach = legal = fits = each(0)
    for orientation in range(ORIENTATIONS):
        if cards.positions[card, orientation]:
            positions, touches = each(cards.positions[card, orientation]), each(0)
            for index in range(cards.size[card]):
                positions &= free >> cards.offsets[card, index, orientation]
                touches |= touching >> cards.offsets[card, index, orientation]
            legal |= positions & touches
            for index in range(shapes.neighbours[card, orientation]):
                trapped = load(traps, widened(shapes.sides[card, orientation, index]) * LANES)
                positions &= ~(trapped >> widened(shapes.anchor[card, orientation, index]))
            fits += count_each(positions & touches)
            for index in range(cards.size[card]):
                reach |= positions << cards.offsets[card, index, orientation]
    return reach, where_any(legal), fits


@routine
def _try_hand(features: Record, clean: Record) -> tuple[Int64x8, Int64x8]:
    """The cells that the hand could cover cleanly, and how many of its cards have a clean placement now."""
    reach = fitting = each(0)
    for card in range(MAX_SHAPES):
        for place in range(HAND_SIZE):
            is_held = ~where_any(load(features.held, place * LANES) ^ card)
            reach |= is_held & load(clean.reach, card * LANES)
            fitting += is_held & where_any(load(clean.fits, card * LANES)) & 1
    return reach, fitting


@routine
def write_clean_features(
    game: Record, seat: int, shapes: Record, covered: Int64x8, features: Record, clean: Record
) -> None:
    """Describe a seat's island once `covered` is. `features` are version 0's for the same positions."""
    player, wanted = game.seats[seat], load(features.wanted, 0)
    free, traps = player.free & ~covered, scratch(_TRAPS, np.uint64)
    touching = beside(player.land & ~free) | ~where_any(player.land & ~free)
    _write_traps(free, wanted, traps)
    for bit in range(ODDS_BITS):
        store(clean.digits, bit * LANES, each(0))
    any_fit = one_clean = three_clean = eight_clean = each(0)
    for card in range(MAX_SHAPES):
        reach = legal = fits = each(0)
        if game.hidden[card] or card == game.drawn:
            reach, legal, fits = _try_card(shapes, card, free, touching, traps)
        store(clean.reach, card * LANES, reach)
        store(clean.fits, card * LANES, fits)
        odds = features.odds[card]
        if odds:
            add_odds(clean.digits, reach, odds)
            any_fit += legal & odds
            one_clean += where_any(fits) & odds
            three_clean += ((2 - fits) >> _SIGN) * odds
            eight_clean += ((7 - fits) >> _SIGN) * odds
    by_hand, fitting = _try_hand(features, clean)
    store(clean.counts, 0, any_fit)
    place = put_counts(clean.counts, widened(1), (one_clean, three_clean, eight_clean, fitting))
    for step in _ODDS_STEPS:
        hard, points = wanted & ~by_hand & ~odds_at_least(clean.digits, step), each(0)
        for goal in range(MAX_GOALS):
            points += where_any(hard & player.symbols[goal]) & player.number[goal]
        place = put_counts(clean.counts, place, (count_each(hard), points))
