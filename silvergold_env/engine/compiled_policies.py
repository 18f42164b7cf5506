"""The choices of the agents `random` and `greedy`.

They lie in the engine so that a batch can make them as it steps, and need not write planes that only they would read.
Each takes the moves as `find_moves` gives them, and `luck` from 0 to below 1.
"""

import numpy as np

from silvergold_env.engine.bits import CELLS, EMPTY, count, lowest_cell, nth_cell, without_lowest
from silvergold_env.engine.jit.compiler import inlined, routine, widened
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.engine.jit.simd import load, total
from silvergold_env.engine.state import ACTIONS, NO_CARD, ORIENTATIONS, POSES, STRIKE, Record
from silvergold_env.engine.turn import card_in, goal_scores, poses_in_use, progress_after

NO_POLICY, ANY_MOVE, GREEDY_MOVE = range(3)
NO_ACTION = -1


@inlined
def any_move(positions: np.ndarray, may_strike: bool, luck: float) -> int:
    placements = 0
    for pose in range(POSES):
        placements += count(positions[pose])
    wanted = int(luck * (placements + may_strike))
    if wanted >= placements:
        return STRIKE if may_strike else NO_ACTION
    pose = 0
    while wanted >= count(positions[pose]):
        wanted -= count(positions[pose])
        pose += 1
    return pose * CELLS + nth_cell(positions[pose], wanted)


@routine
def greedy_move(game: Record, cards: Record, positions: np.ndarray, may_strike: bool, luck: float) -> int:
    """One of the moves that leave the highest score."""
    mover, best = game.seats[game.to_move], scratch(ACTIONS, np.int16)
    numbers, poses = load(mover.number, 0), poses_in_use(positions)
    most, level = widened(mover.score), 0
    while poses:
        pose, poses = lowest_cell(poses), without_lowest(poses)
        card = card_in(game, widened(game.to_move), pose // ORIENTATIONS)
        shape, rest = EMPTY if card == NO_CARD else cards.shape[card, pose % ORIENTATIONS], positions[pose]
        while rest:
            position, rest = lowest_cell(rest), without_lowest(rest)
            score = total(
                goal_scores(numbers, progress_after(mover, game.goal_rule, card, shape << np.uint64(position)))
            )
            level *= score <= most
            best[level] = pose * CELLS + position
            level += score >= most
            most = max(most, score)
    best[level] = STRIKE
    level += may_strike and most == mover.score
    return widened(best[int(luck * level)]) if level else NO_ACTION
