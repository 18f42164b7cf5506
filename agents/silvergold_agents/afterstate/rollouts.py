"""Truncated rollouts in determinized games, with version 1 of the value network in every seat.

Rollouts meet the same choices again and again, in their first turns and in the endgame. So a transposition table keeps
each choice, under what the mover holds and a rough measure of the time that is left.
"""

from typing import Any, NamedTuple

import numpy as np

from silvergold_agents.afterstate.compiled import greedy_index, write_q_values
from silvergold_agents.afterstate.layers import new_q_values
from silvergold_agents.moves.heuristic_v0 import list_candidates
from silvergold_agents.moves.move_list import is_last_move, list_given_moves, workspace
from silvergold_agents.outcomes import OUTCOMES, add_outcome
from silvergold_agents.search.determinization import determinize
from silvergold_agents.search.rollouts import play_with_common_random_numbers
from silvergold_env.engine.bits import count
from silvergold_env.engine.jit.compiler import kernel, routine, widened
from silvergold_env.engine.rng import mix
from silvergold_env.engine.state import HAND_SIZE, MAX_GOALS, Record
from silvergold_env.engine.turn import is_over

_ENTRIES = np.uint64(2**15)
_ACTION_BITS = np.uint64(2**12 - 1)  # of an entry; the others are from the key
_KNOWN = -1


class Effort(NamedTuple):
    depth: int  # seat 0's turns in a rollout, before the network's value ends it
    own_candidates: int  # of the heuristic's best moves, those that the network values for seat 0,
    others_candidates: int  # and for the other seats


def new_work() -> tuple:
    """A game, a list of moves, their Q-values, and an empty table of choices."""
    return *workspace(), new_q_values(), np.zeros(_ENTRIES, np.uint64)


@routine
def _key_of_turn(game: Record) -> Any:
    mover, following = game.seats[game.to_move], game.seats[(game.to_move + 1) % game.players]
    turns_left = 0 if is_last_move(game) else min(game.deck_size // game.players, 5)
    small, progress = ((game.to_move * 8 + turns_left) * 8 + min(count(following.free) // 4, 4)) * 32 + game.drawn, 0
    for place in range(HAND_SIZE):
        small = small * 32 + mover.hand[place] + 1
    for goal in range(MAX_GOALS):
        progress = progress * 128 + mover.progress[goal]
    return mix(mix(mix(mover.free) + np.uint64(small)) + np.uint64(progress))


@routine
def choose(game: Record, shapes: Record, evaluators: tuple, candidates: int, work: tuple) -> tuple[int, int]:
    """The network's best of the heuristic's best moves, and the place of its Q-values if they were worked out."""
    moves, q_values, choices = work[1][0], work[2], work[3]
    key, best = _key_of_turn(game), widened(_KNOWN)
    if (choices[key % _ENTRIES] ^ key) & ~_ACTION_BITS:
        list_candidates(game, shapes.cards[0], evaluators[1], candidates, moves)
        if moves.count > 1:
            write_q_values(game, shapes, evaluators[0][0], moves, q_values)
            best = greedy_index(game, q_values, moves.count)
        choices[key % _ENTRIES] = (key & ~_ACTION_BITS) | np.uint64(moves.action[max(best, 0)])
    return widened(choices[key % _ENTRIES] & _ACTION_BITS), best


@routine
def _roll_out(game: Record, shapes: Record, evaluators: tuple, effort: tuple, work: tuple, totals: np.ndarray) -> None:
    """Add seat 0's Q-values after `depth` more of its turns, or the result if the game ends sooner."""
    (depth, own_candidates, others_candidates), moves, q_values = effort, work[1][0], work[2]
    while not is_over(game):
        own_turn = game.to_move == 0
        depth -= own_turn
        action, best = choose(game, shapes, evaluators, own_candidates if own_turn else others_candidates, work)
        if own_turn and depth <= 0 and not is_last_move(game):
            if best == _KNOWN:
                list_given_moves(game, shapes.cards[0], (action,), moves)
                write_q_values(game, shapes, evaluators[0][0], moves, q_values)
            for index in range(OUTCOMES):
                totals[index] += q_values[max(best, 0), index]
            return
        play_with_common_random_numbers(game, shapes.cards[0], action)
    add_outcome(game, widened(0), totals)


@kernel
def roll_out_each(
    root: np.ndarray,
    shapes: np.ndarray,
    evaluators: tuple,
    actions: np.ndarray,
    deals: tuple[Any, int],
    effort: tuple[int, ...],
    work: tuple,
    outcomes: np.ndarray,
) -> None:
    """Add to `outcomes` (actions, deals, OUTCOMES). `deals` are their seed and the first one's number."""
    seed, first = deals
    for deal in range(outcomes.shape[1]):
        for index in range(len(actions)):
            determinize(root, seed, first + deal, work[0])
            play_with_common_random_numbers(work[0][0], shapes[0].cards[0], actions[index])
            _roll_out(work[0][0], shapes[0], evaluators, effort, work, outcomes[index, deal])
