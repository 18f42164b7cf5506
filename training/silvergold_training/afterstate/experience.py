"""Self-play by the compiled value network, and its moves as inputs for the torch one."""

from typing import Any, NamedTuple

import numpy as np

from silvergold_agents.features import afterstate_v0
from silvergold_agents.features.afterstate_v0 import ISLAND_KEYS, write_game_keys, write_island
from silvergold_agents.features.counts_v0 import SEAT_FEATURES, count_cards, features_after_moves, features_of_rival
from silvergold_agents.features.heuristic_v0 import list_candidates, weights_for
from silvergold_agents.features.move_list import fill_in, workspace
from silvergold_agents.networks.afterstate import greedy_index, new_q_values, write_q_values
from silvergold_agents.outcomes import OUTCOMES, add_outcome
from silvergold_env.engine.bits import EMPTY
from silvergold_env.engine.jit.compiler import kernel, routine, widened
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.engine.kernels.many_games import deal_next
from silvergold_env.engine.rng import below
from silvergold_env.engine.state import GAME, MAX_CARDS, NOBODY, Record
from silvergold_env.engine.turn import is_over, play
from silvergold_env.game.lookup_tables import card_table, setup_tables
from silvergold_env.game.rules import Rules

CANDIDATES = 16
EXPLORES_ONE_IN = 25

# A game before a move, the move, and the Q-values that the network should give after it.
SAMPLE = np.dtype([("game", GAME), ("action", "i4"), ("target", "f4", (OUTCOMES,))], align=True)


@routine
def _set_targets(game: Record, samples: np.ndarray, explored: np.ndarray, trace: float) -> None:
    """Turn each target from the best Q-values of its own turn into the lambda-return of the turns after it."""
    following = scratch(OUTCOMES, np.float64)
    for seat in range(game.players):
        for index in range(OUTCOMES):
            following[index] = 0.0
        add_outcome(game, seat, following)
        for move in range(len(samples) - 1, -1, -1):
            sample = samples[move]
            if sample.game.to_move == seat:
                kept = 0.0 if explored[move] else trace  # what followed a random move says nothing of the best one
                for index in range(OUTCOMES):
                    best_now, sample.target[index] = sample.target[index], following[index]
                    following[index] = kept * following[index] + (1 - kept) * best_now


@kernel
def _play_games(
    setup: tuple, cards: np.ndarray, evaluators: tuple, rng: np.ndarray, trace: float, work: tuple, samples: np.ndarray
) -> int:
    game, moves, q_values = work[0][0], work[1][0], work[2]
    explored = scratch(MAX_CARDS, np.bool_)
    written = 0
    while written + MAX_CARDS <= len(samples):
        deal_next(game, setup[0][0], setup[1], rng)
        first = written
        while not is_over(game):
            list_candidates(game, cards[0], evaluators[1], widened(CANDIDATES), moves)
            write_q_values(game, cards[0], evaluators[0][0], moves, q_values)
            best = greedy_index(moves, q_values)
            chosen = below(rng, moves.count) if below(rng, widened(EXPLORES_ONE_IN)) == 0 else best
            sample = samples[written]
            sample.game, sample.action, explored[written - first] = game, moves.action[chosen], chosen != best
            for index in range(OUTCOMES):
                sample.target[index] = q_values[best, index]
            play(game, cards[0], widened(sample.action))
            written += 1
        _set_targets(game, samples[first:written], explored, trace)
    return written


def self_play(weights: np.ndarray, players: int, rules: Rules, moves: int, trace: float, seed: int) -> np.ndarray:
    """The samples of whole games, at least `moves` of them. `weights` are packed, and `trace` is TD's lambda."""
    samples, work = np.empty(moves + MAX_CARDS, SAMPLE), (*workspace(), new_q_values())
    evaluators, rng = (weights, weights_for(rules)), np.array([seed], np.uint64)
    return samples[
        : _play_games(setup_tables(rules, players), card_table(rules), evaluators, rng, trace, work, samples)
    ]


class AfterstateFeatures(NamedTuple):
    """The inputs for n samples."""

    islands: np.ndarray  # (2n,): the mover's, then the strongest rival's
    game_keys: np.ndarray  # (n, GAME_KEYS)
    has_rival: np.ndarray  # (n,)


@kernel
def _write_inputs(samples: np.ndarray, chosen: np.ndarray, card_tables: np.ndarray, work: tuple, out: Any) -> None:
    moves, cards, lane = work[1][0], card_tables[0], widened(0)
    islands, game_keys, has_rival = out
    own, rivals = scratch(1, SEAT_FEATURES)[0], scratch(1, SEAT_FEATURES)[0]
    for index in range(len(chosen)):
        game = samples[chosen[index]].game
        moves.action[lane], moves.count = samples[chosen[index]].action, 1
        fill_in(game, cards, moves)
        count_cards(game, own)
        count_cards(game, rivals)
        features_after_moves(game, cards, moves, lane, own)
        rival = features_of_rival(game, cards, rivals)
        has_rival[index] = rival != NOBODY
        write_game_keys(game, own, lane, rival, rivals, game_keys[index])
        write_island(game, widened(game.to_move), moves.cells[lane], own, lane, islands[2 * index])
        if rival == NOBODY:
            islands[2 * index + 1] = islands[2 * index]
        else:
            write_island(game, rival, EMPTY, rivals, lane, islands[2 * index + 1])


def encode(samples: np.ndarray, chosen: np.ndarray, rules: Rules) -> AfterstateFeatures:
    """`rules` give only the shapes of the cards."""
    size = len(chosen)
    out = AfterstateFeatures(
        np.empty(2 * size, ISLAND_KEYS), np.empty((size, afterstate_v0.GAME_KEYS), np.int32), np.empty(size, np.float32)
    )
    _write_inputs(samples, chosen, card_table(rules), workspace(), tuple(out))
    return out
