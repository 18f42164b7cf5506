"""Expectimax with a transposition table and Star1 pruning.

Star1 is from Ballard, "The *-minimax search procedure for trees containing chance nodes", 1983. It leaves a chance node
once the best possible luck in its remaining outcomes could not lift it above `alpha`, which another move is sure of.

A value is a final score, unless `payoffs` are given, which make it what a score is worth against other players.
"""

from typing import Any

import numpy as np

from silvergold_agents.solver.nodes import NODE, appraise, count_outcomes, face_down_slot, lay_face_down, turn_up
from silvergold_agents.solver.payoffs import best_case, ending, settled
from silvergold_agents.solver.transpositions import EXACT, UNUSED, UPPER_BOUND, entry_for, fill, key_of
from silvergold_env.engine.bits import beside, count
from silvergold_env.engine.jit.compiler import inlined, kernel, routine, widened
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.engine.masks import list_actions
from silvergold_env.engine.observation.versions import read_observation
from silvergold_env.engine.state import ACTIONS, DRAWN_SLOT, MAX_CARDS, MAX_SHAPES, POSES, Record
from silvergold_env.engine.turn import find_moves, is_over, play

_DEPTHS = MAX_CARDS + 2  # each depth after the root's turns up a card, and the last holds a finished game
_ROOT = 0
_ROUNDING = 1e-9

SEARCH = np.dtype(
    [
        ("states_left", "i8"),  # below 0 once the search has given up
        ("nodes", NODE, (2 * _DEPTHS,)),  # at each depth a chance node, then the same with its card turned up
        ("actions", "i2", (_DEPTHS, ACTIONS)),  # the moves that are still to be searched,
        ("bounds", "f8", (_DEPTHS, ACTIONS)),  # the most that each may be worth,
        ("coasts", "i1", (_DEPTHS, ACTIONS)),  # and how ragged it leaves the free land
    ],
    align=True,
)


@routine
def _play_into_next(search: Record, cards: Record, payoffs: Any, index: int, action: int) -> None:
    search.nodes[index + 1] = search.nodes[index]
    node = search.nodes[index + 1]
    play(node.game, cards, action)
    if payoffs is not None:
        node.turns += 1
        node.earned += search.nodes[index].game.deck_size - node.game.deck_size - (not is_over(node.game))


@inlined
def _look_up(
    search: Record, cards: Record, payoffs: Any, table: np.ndarray, node: Record, alpha: float
) -> tuple[float, bool]:
    """An upper bound on a node's value that takes no search, and whether it is the value."""
    score = node.game.seats[0].score
    ceiling = score if is_over(node.game) or ending(payoffs, node)[1] == 0 else appraise(node, cards)
    if ceiling == score:
        return settled(payoffs, node), True
    bound = best_case(payoffs, node, widened(0), ceiling)
    if bound <= alpha:
        return bound, False
    entry = entry_for(table, key_of(node, search.nodes[_ROOT]))
    return (bound, False) if entry.kind == UNUSED else (entry.value, entry.kind == EXACT)


@routine
def _list_moves(
    search: Record, cards: Record, payoffs: Any, table: np.ndarray, depth: int, alpha: float, ceiling: float
) -> tuple:
    """List the moves that need a search. Returns how many they are, and the best bound among the others."""
    positions, actions = scratch(POSES, np.uint64), search.actions[depth]
    turned, child = 2 * depth, search.nodes[2 * depth + 1]
    listed, best = 0, -np.inf
    for index in range(list_actions(positions, find_moves(search.nodes[turned].game, cards, positions), actions)):
        _play_into_next(search, cards, payoffs, turned, widened(actions[index]))
        bound, is_exact = _look_up(search, cards, payoffs, table, child, max(alpha, best))
        if is_exact or bound <= max(alpha, best):
            best = max(best, bound)
            if is_exact and best >= ceiling:
                return 0, best
        else:
            free = child.game.seats[0].free
            actions[listed], search.bounds[depth, listed] = actions[index], bound
            search.coasts[depth, listed] = count(free & beside(~free))
            listed += 1
    return listed, best


@inlined
def _take_most_promising(search: Record, depth: int, listed: int) -> tuple[int, float]:
    """Take the move with the highest bound off the list. Of equals, the one that leaves compact land is often best."""
    actions, bounds, coasts = search.actions[depth], search.bounds[depth], search.coasts[depth]
    first = 0
    for index in range(1, listed):
        if bounds[index] > bounds[first] or (bounds[index] == bounds[first] and coasts[index] < coasts[first]):
            first = index
    taken = widened(actions[first]), bounds[first]
    actions[first], bounds[first], coasts[first] = actions[listed - 1], bounds[listed - 1], coasts[listed - 1]
    return taken


@routine
def _expected_value(search: Record, cards: Record, payoffs: Any, table: np.ndarray, depth: int, alpha: float) -> float:
    """The value of the chance node at a depth if that is above `alpha`, and otherwise an upper bound, `alpha` at most.

    Numba can cache a function that calls itself, but not two that call each other, so this one also picks the move.
    """
    node, turned = search.nodes[2 * depth - 1], 2 * depth
    bound, is_exact = _look_up(search, cards, payoffs, table, node, alpha)
    if is_exact or bound <= alpha:
        return bound
    search.states_left -= 1
    if search.states_left < 0:
        return bound
    key, slot = key_of(node, search.nodes[_ROOT]), face_down_slot(node.game)
    entry = entry_for(table, key)
    fill(entry, key, widened(UPPER_BOUND), bound)

    paid, goes_on = ending(payoffs, node) if slot == DRAWN_SLOT else (0.0, 1.0)
    ceiling = best_case(payoffs, node, widened(slot == DRAWN_SLOT), appraise(node, cards))
    copies = scratch(MAX_SHAPES, np.int8)
    unseen = untried = count_outcomes(node, copies)
    points = 0.0
    for card in range(MAX_SHAPES):
        if not copies[card]:
            continue
        untried -= copies[card]
        needed = ((alpha - paid) / goes_on * unseen - points - untried * ceiling) / copies[card]
        search.nodes[turned] = node
        turn_up(search.nodes[turned], slot, card)
        if slot != DRAWN_SLOT:
            search.nodes[turned + 1] = search.nodes[turned]
            best = _expected_value(search, cards, payoffs, table, depth + 1, needed)
        else:
            moves, best = _list_moves(search, cards, payoffs, table, depth, needed, ceiling)
            for listed in range(moves, 0, -1):
                action, promise = _take_most_promising(search, depth, listed)
                if promise <= best or search.states_left < 0:
                    break
                _play_into_next(search, cards, payoffs, turned, action)
                best = max(best, _expected_value(search, cards, payoffs, table, depth + 1, max(needed, best)))
        if search.states_left < 0:
            return bound
        points += copies[card] * best
        if best <= needed:
            entry.value = min(alpha, paid + goes_on * (points + untried * ceiling) / unseen)
            return entry.value
    entry.kind, entry.value = EXACT, paid + goes_on * points / unseen
    return entry.value


@kernel
def solve(
    planes: np.ndarray, actions: np.ndarray, cards: np.ndarray, table: np.ndarray, work: np.ndarray, values: np.ndarray
) -> bool:
    """Write the values of these legal actions, or return False once `states_left` is spent. The table stays true."""
    search = work[0]
    read_observation(planes, cards[0], search.nodes[_ROOT].game)
    lay_face_down(search.nodes[_ROOT])
    for index in range(len(actions)):
        _play_into_next(search, cards[0], None, widened(_ROOT), actions[index])
        values[actions[index]] = _expected_value(search, cards[0], None, table, widened(1), -np.inf)
        if search.states_left < 0:
            return False
    return True


@kernel
def solve_for_payoffs(
    root: np.ndarray, actions: np.ndarray, cards: np.ndarray, payoffs: np.ndarray, table: np.ndarray, work: np.ndarray
) -> tuple[int, float]:
    """The place of seat 0's best action, the first of equals, and its value. The place is -1 if the search gave up."""
    search, node = work[0], work[0].nodes[_ROOT]
    node.game = root[0]
    lay_face_down(node)
    node.game.players, node.game.deck_size = 1, MAX_CARDS  # the payoffs know of the others, and of the deck's end
    best, highest = 0, -np.inf
    for index in range(len(actions)):
        _play_into_next(search, cards[0], payoffs, widened(_ROOT), actions[index])
        value = _expected_value(search, cards[0], payoffs, table, widened(1), highest)
        if search.states_left < 0:
            return -1, np.nan
        if value > highest + _ROUNDING:
            best, highest = index, value
    return best, highest
