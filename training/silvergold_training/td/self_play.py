"""Greedy play by the compiled value network, with a search of one turn for some of the moves that it did not play.

A move's value matters only beside its alternatives'. So they are tried on the same deal, and the network learns their
differences, in which most of the luck cancels (differential training, Bertsekas 1997).
"""

import numpy as np

from silvergold_agents.afterstate.compiled import greedy_index, utility, write_q_values
from silvergold_agents.afterstate.rollouts import roll_out_each
from silvergold_agents.afterstate.shortlists import keep_candidates
from silvergold_agents.moves.move_list import drop_empty_seats, is_last_move, read_turn
from silvergold_agents.outcomes import OUTCOMES, add_outcome
from silvergold_env.engine.jit.compiler import kernel, routine, widened
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.engine.rng import below, next_bits
from silvergold_env.engine.state import ACTIONS, GAME, Record
from silvergold_env.engine.turn import is_over, play
from silvergold_training.td.settings import MOST_ALTERNATIVES

_TEMPERATURE = 0.02  # of the choice of alternatives, in chances of winning
_FAR_BEHIND, _SELDOM = 0.2, 4  # an alternative whose utility is so much lower is tried one time in so many
_EFFORT = 1, 3, 1  # a rollout's own turns, and the candidates that it values for the mover and for the others
_FINE = 2**24

SAMPLE = np.dtype(
    [
        ("game", GAME),  # before the move, as the mover knows it
        ("tried", "i8"),
        ("actions", "i8", (1 + MOST_ALTERNATIVES,)),  # the move that was played, and its alternatives
        ("value", "f4", (OUTCOMES,)),  # of the first
        ("differences", "f4", (1 + MOST_ALTERNATIVES, OUTCOMES)),  # from the first, a turn later
    ],
    align=True,
)


@routine
def _pick_alternatives(sample: Record, most: int, rng: np.ndarray, moves: Record, q_values: np.ndarray) -> None:
    """Sample close moves without replacement, by the Gumbel-max trick."""
    game, noisy = sample.game, scratch(ACTIONS, np.float64)
    for move in range(moves.count):
        noise = -np.log(-np.log((below(rng, widened(_FINE)) + 0.5) / _FINE))
        is_played = moves.action[move] == sample.actions[0]
        noisy[move] = -np.inf if is_played else utility(game, q_values[move]) / _TEMPERATURE + noise
    for _ in range(min(most, moves.count - 1)):
        chosen = 0
        for move in range(moves.count):
            chosen = move if noisy[move] > noisy[chosen] else chosen
        noisy[chosen] = -np.inf
        if utility(game, q_values[chosen]) > utility(game, sample.value) - _FAR_BEHIND or not below(
            rng, widened(_SELDOM)
        ):
            sample.actions[sample.tried] = moves.action[chosen]
            sample.tried += 1


@routine
def _value_exactly_if_it_ends(sample: Record, cards: Record, after: np.ndarray) -> None:
    after[0] = sample.game
    play(after[0], cards, sample.actions[0])
    if is_over(after[0]):
        for index in range(OUTCOMES):
            sample.value[index] = 0
        add_outcome(after[0], widened(0), sample.value)


@routine
def _compare(sample: Record, network: tuple, rng: np.ndarray, work: tuple, outcomes: np.ndarray) -> None:
    root, choices, deals = scratch(1, GAME), work[3], outcomes.shape[1]
    root[0] = sample.game
    for entry in range(len(choices)):
        choices[entry] = 0
    for entry in range(outcomes.size):
        outcomes.flat[entry] = 0
    roll_out_each(root, network, sample.actions[: sample.tried], (next_bits(rng), 0), _EFFORT, work, outcomes)
    for move in range(1, sample.tried):
        for deal in range(deals):
            for index in range(OUTCOMES):
                sample.differences[move, index] += (outcomes[move, deal, index] - outcomes[0, deal, index]) / deals


@kernel
def choose_moves(
    turns: tuple, network: tuple, candidates: int, rng: np.ndarray, work: tuple, room: np.ndarray, samples: np.ndarray
) -> None:
    """Fill a sample of zeros for each observation and mask. `room` is (moves to try, deals, OUTCOMES)."""
    (observations, masks), cards, moves, q_values = turns, network[1][0].cards[0], work[1][0], work[2]
    for row in range(len(samples)):
        sample, game = samples[row], samples[row].game
        read_turn(observations[row], masks[row], cards, game, moves)
        drop_empty_seats(game)
        keep_candidates(game, network, candidates, moves)
        write_q_values(game, network, moves, q_values)
        best = greedy_index(game, q_values, moves.count)
        sample.actions[0], sample.tried = moves.action[best], 1
        for index in range(OUTCOMES):
            sample.value[index] = q_values[best, index]
        if is_last_move(game):
            _value_exactly_if_it_ends(sample, cards, work[0])
        _pick_alternatives(sample, len(room) - 1, rng, moves, q_values)
        if sample.tried > 1:
            _compare(sample, network, rng, work, room)
