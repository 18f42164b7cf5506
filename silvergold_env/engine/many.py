"""What `GameBatch` calls. Each game has a generator of its own, so it does not matter which thread plays it."""

from typing import Any

import numpy as np

from silvergold_env.engine.bits import scratch
from silvergold_env.engine.compiler import kernel, routine, widened
from silvergold_env.engine.deal import deal
from silvergold_env.engine.memory import prefetch_row
from silvergold_env.engine.observe import write_mask, write_observation
from silvergold_env.engine.records import ACTIONS, POSES, Record
from silvergold_env.engine.rewards import pay_forfeit, play_for_rewards
from silvergold_env.engine.rng import next_bits, stream
from silvergold_env.engine.sharing import claim, report
from silvergold_env.engine.turn import find_moves, is_legal, is_over

NO_GAME = -1


@routine
def deal_next(game: Record, setup: Record, islands: np.ndarray, rng: np.ndarray) -> None:
    # Dropping a bit keeps clear of the seeds that are set aside for evaluation.
    deal(game, setup, islands, next_bits(rng) >> np.uint64(1))


@routine
def show_mover(game: Record, cards: Record, planes: np.ndarray, mask: np.ndarray) -> int:
    positions = scratch(POSES, np.uint64)
    write_observation(game, cards, widened(game.to_move), planes)
    write_mask(positions, find_moves(game, cards, positions), mask)
    return game.to_move


@kernel
def seed_generators(rngs: np.ndarray, seed: Any) -> None:
    for index in range(len(rngs)):
        rngs[index] = stream(seed, index)


@kernel
def deal_games(games: np.ndarray, setup: np.ndarray, islands: np.ndarray, rngs: np.ndarray, where: np.ndarray) -> None:
    for index in range(len(games)):
        if where[index]:
            deal_next(games[index], setup[0], islands, rngs[index:])


@kernel
def show_movers(
    games: np.ndarray, cards: np.ndarray, observations: np.ndarray, masks: np.ndarray, to_move: np.ndarray
) -> None:
    for index in range(len(games)):
        to_move[index] = show_mover(games[index], cards[0], observations[index], masks[index])


@kernel
def observe_games(games: np.ndarray, cards: np.ndarray, seats: np.ndarray, observations: np.ndarray) -> None:
    for index in range(len(games)):
        write_observation(games[index], cards[0], seats[index], observations[index])


@kernel
def first_refused(games: np.ndarray, cards: np.ndarray, actions: np.ndarray, where: np.ndarray, strict: bool) -> int:
    """The first game whose action is out of range or, if `strict`, illegal."""
    for index in range(len(games)):
        if where[index]:
            action = actions[index]
            if not 0 <= action < ACTIONS or (strict and not is_legal(games[index], cards[0], action)):
                return index
    return NO_GAME


@kernel
def step_games(
    claims: np.ndarray,
    first_part: int,
    actions: np.ndarray,
    where: np.ndarray,
    reward: int,
    games: np.ndarray,
    finished: np.ndarray,
    rngs: np.ndarray,
    cards: np.ndarray,
    setup: np.ndarray,
    islands: np.ndarray,
    observations: np.ndarray,
    masks: np.ndarray,
    to_move: np.ndarray,
    rewards: np.ndarray,
    done: np.ndarray,
    final_scores: np.ndarray,
    forfeiter: np.ndarray,
) -> bool:
    """One move in each game of the parts that this thread can claim. `forfeiter` gets a forfeited game."""
    parts, parts_played = len(claims) - 1, 0
    for turn in range(parts):
        part = (first_part + turn) % parts
        if not claim(claims, part):
            continue
        parts_played += 1
        for index in range(len(games) * part // parts, len(games) * (part + 1) // parts):
            game = games[index]
            if not where[index]:
                done[index] = False
                for seat in range(game.players):
                    rewards[index, seat] = 0.0
                continue
            prefetch_row(observations, index)
            legal = is_legal(game, cards[0], actions[index])
            prefetch_row(games, index + 1)
            if legal:
                play_for_rewards(game, cards[0], actions[index], reward, rewards[index])
            else:
                pay_forfeit(game, rewards[index])
                forfeiter[0] = index
            prefetch_row(masks, index)
            done[index] = is_over(game) or not legal
            if done[index]:
                for seat in range(game.players):
                    final_scores[index, seat] = game.seats[seat].score
                finished[index] = game
                deal_next(game, setup[0], islands, rngs[index:])
            to_move[index] = show_mover(game, cards[0], observations[index], masks[index])
    return report(claims, parts_played, first_part == 0)
