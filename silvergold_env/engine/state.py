"""The limits of the game, the layout of actions, and the flat records that kernels work on."""

from typing import Any, TypeAlias

import numpy as np

from silvergold_env.engine.bits import CELLS
from silvergold_env.engine.jit.simd import LANES

MAX_PLAYERS = 4
MAX_GOALS = LANES  # the goals of a player, and the orientations of a card, each fill one vector
MAX_SHAPES = 16
MAX_CARDS = 120
MAX_COUNT = 127  # what an int8 plane can show

HAND_SIZE = 3
DRAWN_SLOT = 0
SLOTS = 1 + HAND_SIZE
ORIENTATIONS = 8
POSES = SLOTS * ORIENTATIONS  # a pose is a slot with an orientation; an action is pose * CELLS + position
STRIKE = POSES * CELLS
ACTIONS = STRIKE + 1

NO_CARD = -1
NOBODY = -1

GOAL_RULES = ("cover", "collect")
COVER, COLLECT = range(len(GOAL_RULES))
HAND_RULES = ("reserve", "choose", "drawn")
RESERVE, CHOOSE, DRAWN_ONLY = range(len(HAND_RULES))
REWARDS = ("outcome", "score")
OUTCOME, SCORE = range(len(REWARDS))

Record: TypeAlias = Any

PLAYER = np.dtype(
    [
        ("land", "u8"),
        ("free", "u8"),
        ("symbols", "u8", (MAX_GOALS,)),
        ("joined_right", "u8"),  # covered cells under the same shape as the cell to their right; for drawing only
        ("joined_down", "u8"),
        ("number", "i1", (MAX_GOALS,)),  # 0 where there is no goal
        ("progress", "i1", (MAX_GOALS,)),
        ("goal_card", "i1", (MAX_GOALS,)),  # NO_CARD under `cover`
        ("hand", "i1", (HAND_SIZE,)),
        ("strikes", "i1"),
        ("score", "i2"),
    ],
    align=True,
)

GAME = np.dtype(
    [
        ("players", "i1"),
        ("goal_rule", "i1"),
        ("hand_rule", "i1"),
        ("to_move", "i1"),
        ("finisher", "i1"),
        ("drawn", "i1"),  # NO_CARD once the game is over
        ("deck_size", "i1"),
        ("dealt", "?"),  # false for a typed position, whose goals may have names of their own
        ("hidden", "i1", (MAX_SHAPES,)),  # copies of each card in the deck and all hands
        ("deck", "i1", (MAX_CARDS,)),  # the top card is deck[deck_size - 1]
        ("seats", PLAYER, (MAX_PLAYERS,)),
    ],
    align=True,
)

CARDS = np.dtype(
    [
        ("shape", "u8", (MAX_SHAPES, ORIENTATIONS)),  # in the top-left corner; empty if it repeats a lower orientation
        ("positions", "u8", (MAX_SHAPES, ORIENTATIONS)),  # where its bounding box stays on the board
        ("size", "i8", (MAX_SHAPES,)),
        ("offsets", "u8", (MAX_SHAPES, CELLS, ORIENTATIONS)),  # the shape's cells one by one, then the last again
        ("version", "i8"),  # of the observation
    ],
    align=True,
)

# What dealing needs to know of the rules.
SETUP = np.dtype(
    [
        ("players", "i1"),
        ("goal_rule", "i1"),
        ("hand_rule", "i1"),
        ("first_player", "i1"),  # NOBODY for a random one
        ("land", "i1"),
        ("goals", "i1"),
        ("number", "i1", (MAX_GOALS,)),
        ("copies", "i1", (MAX_SHAPES,)),
    ],
    align=True,
)

ISLAND = np.dtype([("land", "u8"), ("symbols", "u8", (MAX_GOALS,))], align=True)
