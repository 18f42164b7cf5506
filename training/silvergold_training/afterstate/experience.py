"""Self-play by the compiled value network, with a search of one turn for some of the moves that were not played.

A move's value matters only beside its alternatives'. So each is tried on the cards that the game really drew next, and
the network learns the differences, in which some of the luck cancels (differential training, Bertsekas 1997).
"""

import numpy as np

from silvergold_agents.afterstate.compiled import greedy_index, utility, write_q_values
from silvergold_agents.afterstate.inputs.clean_placements_v1 import shape_table
from silvergold_agents.afterstate.inputs.shortlist_v1 import shortlist_weights
from silvergold_agents.afterstate.layers import new_q_values
from silvergold_agents.moves.heuristic_v0 import heuristic_move, list_candidates
from silvergold_agents.moves.move_list import is_last_move, list_legal_moves, workspace
from silvergold_agents.outcomes import OUTCOMES, add_outcome
from silvergold_agents.search.rollouts import play_with_common_random_numbers
from silvergold_env.engine.jit.compiler import kernel, routine, widened
from silvergold_env.engine.kernels.many_games import deal_next
from silvergold_env.engine.rng import below
from silvergold_env.engine.state import GAME, HAND_SIZE, MAX_CARDS, Record
from silvergold_env.engine.turn import is_over
from silvergold_env.game.lookup_tables import setup_tables
from silvergold_env.game.rules import Rules

TRIED = 3  # moves in each turn: the one that is played, and its alternatives
_CANDIDATES, _NEXT_CANDIDATES = 16, 8  # of the heuristic's best moves: those valued in play, and in a search
_TEMPERATURE = 0.015  # of the choice of alternatives
_FAR_BEHIND = 0.15  # an alternative is seldom tried if its utility is so much lower
_SELDOM = 8
_OPENS_BADLY_ONE_IN, _LONGEST_OPENING = 4, 10  # games, and turns
_FINE = 2**24

# A game before a move, the moves that were tried, and the Q-values that the network should give after each.
SAMPLE = np.dtype(
    [
        ("game", GAME),
        ("tried", "i4"),
        ("actions", "i4", (TRIED,)),
        ("targets", "f4", (TRIED, OUTCOMES)),
        ("best", "f4", (2, OUTCOMES)),  # the Q-values of the best of all candidates, and of those that a search values
    ],
    align=True,
)


@routine
def _any_move(game: Record, cards: Record, rng: np.ndarray, moves: Record) -> int:
    list_legal_moves(game, cards, moves)
    return widened(moves.action[below(rng, moves.count)])


@routine
def _open_badly(game: Record, cards: Record, heuristic: np.ndarray, rng: np.ndarray, moves: Record) -> None:
    """Exploring starts. A random move in the part of a game that is learned from would flatter the others' chances."""
    for _ in range(below(rng, widened(_LONGEST_OPENING * game.players))):
        if not is_over(game):
            blunders = below(rng, widened(_SELDOM)) == 0
            action = _any_move(game, cards, rng, moves) if blunders else heuristic_move(game, cards, heuristic, moves)
            play_with_common_random_numbers(game, cards, action)


@routine
def _pick_alternatives(sample: Record, cards: Record, rng: np.ndarray, moves: Record, q_values: np.ndarray) -> None:
    """Sample close moves by the Gumbel-max trick, and now and then any move, so that none is overrated for long."""
    game, best = sample.game, utility(sample.game, sample.best[0])
    for _ in range(1, min(TRIED, moves.count)):
        chosen, highest = 0, -np.inf
        for move in range(moves.count):
            noise = -np.log(-np.log((below(rng, widened(_FINE)) + 0.5) / _FINE))
            noisy = utility(game, q_values[move]) / _TEMPERATURE + noise
            if noisy > highest and moves.action[move] not in (sample.actions[0], sample.actions[sample.tried - 1]):
                chosen, highest = move, noisy
        if utility(game, q_values[chosen]) > best - _FAR_BEHIND or below(rng, widened(_SELDOM)) == 0:
            sample.actions[sample.tried] = moves.action[chosen]
            sample.tried += 1
    if sample.tried > 1 and below(rng, widened(_SELDOM)) == 0:
        sample.actions[sample.tried - 1] = _any_move(game, cards, rng, moves)


@routine
def _has_same_turn(game: Record, other: Record) -> bool:
    """Whether the mover, whose island is the same in both games, has the same choice."""
    same = game.drawn == other.drawn and is_last_move(game) == is_last_move(other)
    for place in range(HAND_SIZE):
        same &= game.seats[game.to_move].hand[place] == other.seats[game.to_move].hand[place]
    return same


@routine
def _search_one_turn(samples: np.ndarray, alternative: int, shapes: Record, evaluators: tuple, work: tuple) -> None:
    """Set the target of an alternative in the first sample: the mover's best Q-values a turn later, or the result."""
    game, moves, q_values, cards = work[0][0], work[1][0], work[2], shapes.cards[0]
    work[0][0], seat = samples[0].game, widened(samples[0].game.to_move)
    target = samples[0].targets[alternative]
    play_with_common_random_numbers(game, cards, widened(samples[0].actions[alternative]))
    for later in range(1, game.players + 1):
        if is_over(game):
            break
        if game.to_move != seat and later < len(samples) and _has_same_turn(game, samples[later].game):
            play_with_common_random_numbers(game, cards, widened(samples[later].actions[0]))
            continue
        list_candidates(game, cards, evaluators[1], widened(_NEXT_CANDIDATES), moves)
        write_q_values(game, shapes, evaluators[0][0], moves, q_values)
        best = greedy_index(game, q_values, moves.count)
        if game.to_move == seat:
            for index in range(OUTCOMES):
                target[index] = q_values[best, index]
            return
        play_with_common_random_numbers(game, cards, widened(moves.action[best]))
    add_outcome(game, seat, target)


@routine
def _set_targets(game: Record, samples: np.ndarray, trace: float) -> None:
    """A move that was played gets its lambda-return. An alternative keeps its distance from it after one turn."""
    for move in range(len(samples) - 1, -1, -1):
        sample, following = samples[move], move + game.players
        if following >= len(samples):
            add_outcome(game, widened(sample.game.to_move), sample.targets[0])
            continue
        later = samples[following]
        for index in range(OUTCOMES):
            sample.targets[0, index] = trace * later.targets[0, index] + (1 - trace) * later.best[0, index]
            for alternative in range(1, sample.tried):
                sample.targets[alternative, index] += sample.targets[0, index] - later.best[1, index]


@routine
def _play_game(shapes: Record, evaluators: tuple, rng: np.ndarray, work: tuple, samples: np.ndarray) -> int:
    game, moves, q_values, cards = work[0][0], work[1][0], work[2], shapes.cards[0]
    turns = 0
    while not is_over(game):
        list_candidates(game, cards, evaluators[1], widened(_CANDIDATES), moves)
        write_q_values(game, shapes, evaluators[0][0], moves, q_values)
        best = greedy_index(game, q_values, moves.count)
        best_of_few = greedy_index(game, q_values, min(moves.count, _NEXT_CANDIDATES))
        sample = samples[turns]
        sample.game, sample.actions[0], sample.tried = game, moves.action[best], 1
        for index in range(OUTCOMES):
            sample.best[0, index], sample.best[1, index] = q_values[best, index], q_values[best_of_few, index]
        _pick_alternatives(sample, cards, rng, moves, q_values)
        play_with_common_random_numbers(game, cards, widened(sample.actions[0]))
        turns += 1
    return turns


@kernel
def _play_games(
    setup: tuple, tables: np.ndarray, evaluators: tuple, rng: np.ndarray, trace: float, work: tuple, samples: np.ndarray
) -> int:
    (playing, searching), shapes, written = work, tables[0], 0
    while written + MAX_CARDS <= len(samples):
        deal_next(playing[0][0], setup[0][0], setup[1], rng)
        if below(rng, widened(_OPENS_BADLY_ONE_IN)) == 0:
            _open_badly(playing[0][0], shapes.cards[0], evaluators[1], rng, playing[1][0])
        end = written + _play_game(shapes, evaluators, rng, playing, samples[written:])
        for move in range(written, end):
            for alternative in range(1, samples[move].tried):
                _search_one_turn(samples[move:end], alternative, shapes, evaluators, searching)
        _set_targets(playing[0][0], samples[written:end], trace)
        written = end
    return written


def self_play(weights: np.ndarray, players: int, rules: Rules, moves: int, trace: float, seed: int) -> np.ndarray:
    """The samples of whole games, at least `moves` of them. `weights` are packed, and `trace` is TD's lambda."""
    samples, work = np.zeros(moves + MAX_CARDS, SAMPLE), tuple((*workspace(), new_q_values()) for _ in range(2))
    setup, rng = setup_tables(rules, players), np.array([seed], np.uint64)
    evaluators = weights, shortlist_weights(setup[0])
    return samples[: _play_games(setup, shape_table(rules), evaluators, rng, trace, work, samples)]
