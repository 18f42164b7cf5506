"""The legal moves in their three forms: the positions that `find_moves` gives, an int8 mask, and a list of actions."""

import numpy as np

from silvergold_env.engine.bits import CELLS, EMPTY, gather, lowest_cell, spread, without_lowest
from silvergold_env.engine.jit.compiler import inlined, routine
from silvergold_env.engine.jit.memory import bytes_to_line, scratch
from silvergold_env.engine.state import POSES, STRIKE
from silvergold_env.engine.turn import poses_in_use


@inlined
def write_mask(positions: np.ndarray, may_strike: bool, mask: np.ndarray) -> None:
    # Most poses have no legal position, so the mask is cleared and the others are written over that. Masks lie 2,049
    # bytes apart, and a write that crosses a cache line takes twice as long: only the two ends do.
    first_line = bytes_to_line(mask)
    spread(EMPTY, mask, 0)
    for line in range(POSES - 1):
        spread(EMPTY, mask, first_line + line * CELLS)
    spread(EMPTY, mask, STRIKE - CELLS)
    poses = poses_in_use(positions)
    while poses:
        spread(positions[lowest_cell(poses)], mask, lowest_cell(poses) * CELLS)
        poses = without_lowest(poses)
    mask[STRIKE] = may_strike


@routine
def list_actions(positions: np.ndarray, may_strike: bool, actions: np.ndarray) -> int:
    """Write the actions in ascending order, and return how many they are."""
    found, poses = 0, poses_in_use(positions)
    while poses:
        pose, poses = lowest_cell(poses), without_lowest(poses)
        board = positions[pose]
        while board:
            actions[found] = pose * CELLS + lowest_cell(board)
            found += 1
            board = without_lowest(board)
    if may_strike:
        actions[found] = STRIKE
        found += 1
    return found


@inlined
def read_positions(mask: np.ndarray, positions: np.ndarray) -> bool:
    """What `find_moves` gives, for the moves that a mask allows."""
    for pose in range(POSES):
        positions[pose] = gather(mask, pose * CELLS)
    return mask[STRIKE] != 0


@routine
def read_mask(mask: np.ndarray, actions: np.ndarray) -> int:
    """Write the actions that a mask allows, and return how many they are."""
    positions = scratch(POSES, np.uint64)
    return list_actions(positions, read_positions(mask, positions), actions)
