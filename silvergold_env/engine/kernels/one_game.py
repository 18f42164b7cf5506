"""What `Game` calls. Python hands a record over as an array of one."""

from typing import Any

import numpy as np

from silvergold_env.engine.deal import deal, deal_unseen
from silvergold_env.engine.jit.compiler import kernel, lean_kernel
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.engine.jit.simd import LANES, each, total
from silvergold_env.engine.masks import list_actions, write_mask
from silvergold_env.engine.observation.versions import read_observation, write_observation, write_state
from silvergold_env.engine.rewards import pay_forfeit, play_for_rewards
from silvergold_env.engine.rng import mix
from silvergold_env.engine.state import POSES
from silvergold_env.engine.turn import find_moves, goal_scores, is_legal


@lean_kernel
def deal_game(game: np.ndarray, setup: np.ndarray, islands: np.ndarray, seed: Any) -> None:
    deal(game[0], setup[0], islands, seed)


@lean_kernel
def legal_actions(game: np.ndarray, cards: np.ndarray, actions: np.ndarray) -> int:
    positions = scratch(POSES, np.uint64)
    return list_actions(positions, find_moves(game[0], cards[0], positions), actions)


@lean_kernel
def action_mask(game: np.ndarray, cards: np.ndarray, mask: np.ndarray) -> None:
    positions = scratch(POSES, np.uint64)
    write_mask(positions, find_moves(game[0], cards[0], positions), mask)


@lean_kernel
def try_move(game: np.ndarray, cards: np.ndarray, action: int, reward: int, rewards: np.ndarray) -> bool:
    """Play an action in range if it is legal. If it is not, the game stays, and `rewards` are those of a forfeit."""
    if is_legal(game[0], cards[0], action):
        play_for_rewards(game[0], cards[0], action, reward, rewards)
        return True
    pay_forfeit(game[0], rewards)
    return False


@lean_kernel
def observe(game: np.ndarray, cards: np.ndarray, seat: int, planes: np.ndarray) -> None:
    write_observation(game[0], cards[0], seat, planes)


@lean_kernel
def goal_points(number: int, progress: int) -> int:
    """What one goal scores, for typed positions and pictures."""
    return total(goal_scores(each(number), each(progress))) // LANES


@kernel
def states(games: np.ndarray, cards: np.ndarray, planes: np.ndarray) -> None:
    for index in range(len(games)):
        write_state(games[index], cards[0], planes[index])


@kernel
def rebuild_game(planes: np.ndarray, cards: np.ndarray, seed: Any, game: np.ndarray) -> None:
    rng = scratch(1, np.uint64)
    rng[0] = mix(seed)
    read_observation(planes, cards[0], game[0])
    deal_unseen(rng, game[0])
