"""Rules in the form that kernels read."""

import functools
from collections.abc import Mapping

import numpy as np

from silvergold_env.engine.bits import CELLS, SIDE
from silvergold_env.engine.state import CARDS, GOAL_RULES, HAND_RULES, ISLAND, NOBODY, ORIENTATIONS, SETUP
from silvergold_env.game.rules import Rules
from silvergold_env.game.shapes import board_of, corner_cells, island_boards, oriented


@functools.lru_cache(maxsize=64)
def card_table(rules: Rules) -> np.ndarray:
    table = np.zeros(1, CARDS)
    table["version"] = rules.version
    for card, drawing in enumerate(rules.cards.values()):
        seen = set()
        table["size"][0, card] = size = drawing.count("#")
        for orientation in range(ORIENTATIONS):
            grid = oriented(drawing, orientation)
            if (shape := board_of(corner_cells(grid))) not in seen:
                seen.add(shape)
                room = np.ones((SIDE + 1 - grid.shape[0], SIDE + 1 - grid.shape[1]))
                table["shape"][0, card, orientation] = shape
                table["positions"][0, card, orientation] = board_of(corner_cells(room))
                table["offsets"][0, card, :, orientation] = np.pad(corner_cells(grid), (0, CELLS - size), "edge")
    return table


@functools.lru_cache(maxsize=64)
def setup_tables(rules: Rules, players: int) -> tuple[np.ndarray, np.ndarray]:
    """The setup record, and the fixed islands if the rules have any."""
    numbers = list(rules.goals.values() if isinstance(rules.goals, Mapping) else rules.goals)
    setup = np.zeros(1, SETUP)
    setup["players"] = rules.check_players(players)
    setup["goal_rule"] = GOAL_RULES.index(rules.goal_rule)
    setup["hand_rule"] = HAND_RULES.index(rules.hand_rule)
    setup["first_player"] = NOBODY if rules.first_player == "random" else rules.first_player
    setup["land"] = rules.land or 0
    setup["goals"] = len(numbers)
    setup["number"][0, : len(numbers)] = numbers
    setup["copies"][0, : len(rules.cards)] = [rules.deck.get(name, 0) for name in rules.cards]
    return setup, np.array([island_boards(rows) for rows in rules.islands or ()], ISLAND)
