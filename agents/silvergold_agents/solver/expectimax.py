"""Expectimax with a transposition table and Star1 pruning.

Star1 is from Ballard, "The *-minimax search procedure for trees containing chance nodes", 1983. It leaves a chance node
once the best possible luck in its remaining outcomes could not lift it above `alpha`, which another move is sure of.
"""

import numpy as np

from silvergold_agents.solver.nodes import NODE, appraise, count_outcomes, face_down_slot, read_root, turn_up
from silvergold_agents.solver.transpositions import EXACT, UNUSED, UPPER_BOUND, entry_for, fill, key_of
from silvergold_env.engine.bits import FULL, beside, count
from silvergold_env.engine.jit.compiler import inlined, kernel, routine, widened
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.engine.masks import list_actions
from silvergold_env.engine.state import ACTIONS, DRAWN_SLOT, MAX_CARDS, MAX_SHAPES, POSES, Record
from silvergold_env.engine.turn import find_moves, is_over, play

_DEPTHS = MAX_CARDS + 2  # each depth after the root's turns up a card, and the last holds a finished game
_ROOT = 0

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
def _play_into_next(search: Record, cards: Record, index: int, action: int) -> None:
    search.nodes[index + 1] = search.nodes[index]
    play(search.nodes[index + 1].game, cards, action)


@inlined
def _look_up(search: Record, cards: Record, table: np.ndarray, node: Record, alpha: float) -> tuple[float, bool]:
    """An upper bound on a node's value that takes no search, and whether it is the value."""
    score = node.game.seats[0].score
    ceiling = score if is_over(node.game) else appraise(node, cards)
    if ceiling == score or ceiling <= alpha:
        return float(ceiling), ceiling == score
    entry = entry_for(table, key_of(node, search.nodes[_ROOT]))
    return (float(ceiling), False) if entry.kind == UNUSED else (entry.value, entry.kind == EXACT)


@routine
def _list_moves(search: Record, cards: Record, table: np.ndarray, depth: int, alpha: float, ceiling: float) -> tuple:
    """List the moves that need a search. Returns how many they are, and the best bound among the others."""
    positions, actions = scratch(POSES, np.uint64), search.actions[depth]
    turned, child = 2 * depth, search.nodes[2 * depth + 1]
    listed, best = 0, -np.inf
    for index in range(list_actions(positions, find_moves(search.nodes[turned].game, cards, positions), actions)):
        _play_into_next(search, cards, turned, widened(actions[index]))
        bound, is_exact = _look_up(search, cards, table, child, max(alpha, best))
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
def _expected_score(search: Record, cards: Record, table: np.ndarray, depth: int, alpha: float) -> float:
    """The value of the chance node at a depth if that is above `alpha`, and otherwise an upper bound, `alpha` at most.

    Numba can cache a function that calls itself, but not two that call each other, so this one also picks the move.
    """
    node, turned = search.nodes[2 * depth - 1], 2 * depth
    bound, is_exact = _look_up(search, cards, table, node, alpha)
    if is_exact or bound <= alpha:
        return bound
    search.states_left -= 1
    if search.states_left < 0:
        return bound
    key, ceiling = key_of(node, search.nodes[_ROOT]), float(appraise(node, cards))
    entry = entry_for(table, key)
    fill(entry, key, widened(UPPER_BOUND), bound)

    slot, copies = face_down_slot(node.game), scratch(MAX_SHAPES, np.int8)
    unseen = untried = count_outcomes(node, copies)
    points = 0.0
    for card in range(MAX_SHAPES):
        if not copies[card]:
            continue
        untried -= copies[card]
        needed = (alpha * unseen - points - untried * ceiling) / copies[card]
        search.nodes[turned] = node
        turn_up(search.nodes[turned], slot, card)
        if slot != DRAWN_SLOT:
            search.nodes[turned + 1] = search.nodes[turned]
            best = _expected_score(search, cards, table, depth + 1, needed)
        else:
            moves, best = _list_moves(search, cards, table, depth, needed, ceiling)
            for listed in range(moves, 0, -1):
                action, promise = _take_most_promising(search, depth, listed)
                if promise <= best or search.states_left < 0:
                    break
                _play_into_next(search, cards, turned, action)
                best = max(best, _expected_score(search, cards, table, depth + 1, max(needed, best)))
        if search.states_left < 0:
            return bound
        points += copies[card] * best
        if best <= needed:
            entry.value = min(alpha, (points + untried * ceiling) / unseen)
            return entry.value
    entry.kind, entry.value = EXACT, points / unseen
    return entry.value


@kernel
def solve(
    planes: np.ndarray, actions: np.ndarray, cards: np.ndarray, table: np.ndarray, work: np.ndarray, values: np.ndarray
) -> bool:
    """Write the values of these legal actions, or return False once `states_left` is spent. The table stays true."""
    search = work[0]
    read_root(planes, cards[0], search.nodes[_ROOT])
    search.nodes[_ROOT].live = FULL
    for index in range(len(actions)):
        _play_into_next(search, cards[0], widened(_ROOT), actions[index])
        values[actions[index]] = _expected_score(search, cards[0], table, widened(1), -np.inf)
        if search.states_left < 0:
            return False
    return True
