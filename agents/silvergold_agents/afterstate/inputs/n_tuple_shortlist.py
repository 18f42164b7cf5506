"""Which moves are worth valuing by the n-tuple network: a linear n-tuple model, which learns to guess its choice.

A move's rating is the sum of a weight for its card, and of the changes in the weights of the cells near it and of the
goals that it advances. That takes a twentieth of the time of a value.
"""

import numpy as np

from silvergold_agents.afterstate.inputs.n_tuple_v0 import HANDS, NUMBERS, RING_CLASS, RINGS, RULES, rules_key, standing
from silvergold_agents.afterstate.inputs.patterns import ring_bits
from silvergold_agents.afterstate.inputs.record import table_starts
from silvergold_agents.moves.move_list import is_last_move, list_legal_moves
from silvergold_env.engine.bits import (
    CELLS,
    EMPTY,
    lowest_cell,
    moved_down,
    moved_left,
    moved_right,
    moved_up,
    spread,
    without_lowest,
)
from silvergold_env.engine.jit.bitboards import add_where
from silvergold_env.engine.jit.compiler import inlined, kernel, routine, widened
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.engine.jit.simd import load, non_zero_lanes, store, total
from silvergold_env.engine.state import ACTIONS, MAX_GOALS, MAX_SHAPES, NO_CARD, Record
from silvergold_env.engine.turn import goal_scores, hand_size, progress_after

_STAGES = 4
_CELL, _GOAL, _CARD, WEIGHTS = table_starts(
    NUMBERS * RINGS, 2 * HANDS * _STAGES * NUMBERS * NUMBERS, RULES * HANDS * _STAGES * (MAX_SHAPES + 1)
)
_RESOLUTION = 1024  # a list of moves holds whole numbers
_MOST_KEYS = CELLS + MAX_GOALS + 1
_TURN = np.dtype(
    [
        ("number_at", "u1", (CELLS,)),  # that of each cell's goal
        ("cell_keys", "u2", (CELLS,)),
        ("progress", "i8", (MAX_GOALS,)),
        ("first_goal_key", "i8"),
        ("first_card_key", "i8"),
        ("added", "u2", (_MOST_KEYS,)),
        ("removed", "u2", (_MOST_KEYS,)),
    ],
    align=True,
)


@routine
def _begin(game: Record, turn: Record) -> None:
    mover = game.seats[game.to_move]
    stage = hand_size(mover) * _STAGES + min(game.deck_size // game.players // 4, _STAGES - 1)
    turn.first_goal_key = _GOAL + (rules_key(game) // 3 * HANDS * _STAGES + stage) * NUMBERS * NUMBERS
    turn.first_card_key = _CARD + (rules_key(game) * HANDS * _STAGES + stage) * (MAX_SHAPES + 1)
    spread(EMPTY, turn.number_at, 0)
    rest = mover.free
    for goal in range(MAX_GOALS):
        add_where(turn.number_at, rest & mover.symbols[goal], min(mover.number[goal], NUMBERS - 1))
        rest &= ~mover.symbols[goal]
    rest = mover.free
    while rest:
        cell, rest = lowest_cell(rest), without_lowest(rest)
        turn.cell_keys[cell] = _CELL + turn.number_at[cell] * RINGS + RING_CLASS[ring_bits(mover.free, cell)]


@inlined
def _write_keys(game: Record, turn: Record, moves: Record, move: int) -> tuple[int, int]:
    """The keys that a move adds and removes. Returns how many they are."""
    mover, cells, card = game.seats[game.to_move], moves.cells[move], widened(moves.card[move])
    turn.added[0], added, removed = turn.first_card_key + (card + 1) * moves.from_hand[move], 1, 0
    if card == NO_CARD:
        return added, removed
    free, wide = mover.free & ~cells, cells | moved_left(cells) | moved_right(cells)
    near = (wide | moved_up(wide) | moved_down(wide)) & free
    while cells:
        turn.removed[removed], removed, cells = turn.cell_keys[lowest_cell(cells)], removed + 1, without_lowest(cells)
    while near:
        cell, near = lowest_cell(near), without_lowest(near)
        turn.added[added] = _CELL + turn.number_at[cell] * RINGS + RING_CLASS[ring_bits(free, cell)]
        turn.removed[removed], added, removed = turn.cell_keys[cell], added + 1, removed + 1
    progress = progress_after(mover, game.goal_rule, card, moves.cells[move])
    store(turn.progress, 0, progress)
    goals = non_zero_lanes(progress - load(mover.progress, 0))
    while goals:
        goal, goals = lowest_cell(goals), without_lowest(goals)
        turn.added[added] = turn.first_goal_key + standing(mover.number[goal], turn.progress[goal])
        turn.removed[removed] = turn.first_goal_key + standing(mover.number[goal], mover.progress[goal])
        added, removed = added + 1, removed + 1
    return added, removed


@routine
def rate_moves(tables: Record, weights: Record, game: Record, moves: Record) -> None:
    mover, turn = game.seats[game.to_move], scratch(1, _TURN)[0]
    if is_last_move(game):
        for move in range(moves.count):
            moves.value[move], card = mover.score, widened(moves.card[move])
            if card != NO_CARD:
                progress = progress_after(mover, game.goal_rule, card, moves.cells[move])
                moves.value[move] = total(goal_scores(load(mover.number, 0), progress))
        return
    _begin(game, turn)
    for move in range(moves.count):
        added, removed = _write_keys(game, turn, moves, move)
        gained = lost = np.float32(0)
        for index in range(added):
            gained += weights.shortlist[turn.added[index]]
        for index in range(removed):
            lost += weights.shortlist[turn.removed[index]]
        moves.value[move] = (gained - lost) * _RESOLUTION


@kernel
def add_gradient(
    games: np.ndarray, chosen: np.ndarray, tables: np.ndarray, weights: np.ndarray, lists: np.ndarray, out: np.ndarray
) -> None:
    """That of the cross-entropy between the softmax of each game's ratings and the action that was chosen in it."""
    moves, turn, odds = lists[0], scratch(1, _TURN)[0], scratch(ACTIONS, np.float32)
    for index in range(len(games)):
        game = games[index]
        list_legal_moves(game, tables[0].cards[0], moves)
        if moves.count == 1 or is_last_move(game):
            continue
        rate_moves(tables[0], weights[0], game, moves)
        highest, all_odds = moves.value[0], 0.0
        for move in range(moves.count):
            highest = max(highest, moves.value[move])
        for move in range(moves.count):
            odds[move] = np.exp((moves.value[move] - highest) / _RESOLUTION)
            all_odds += odds[move]
        _begin(game, turn)
        for move in range(moves.count):
            error = odds[move] / all_odds - (moves.action[move] == chosen[index])
            added, removed = _write_keys(game, turn, moves, move)
            for key in range(added):
                out[turn.added[key]] += error
            for key in range(removed):
                out[turn.removed[key]] -= error
