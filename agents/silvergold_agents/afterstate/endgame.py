"""The endgame against other players: expectimax over all of the mover's cards, against a sample of their futures.

Players meet only through the deck and the end of the game. So the others are played out alone, on many deals, which
tells what each score is worth after each of the mover's turns. The solver then finds the best play for those payoffs.
"""

from typing import Any

import numpy as np

from silvergold_agents.afterstate.compiled import utility
from silvergold_agents.afterstate.rollouts import choose, new_work
from silvergold_agents.outcomes import OUTCOMES, add_outcome
from silvergold_agents.search.determinization import determinize
from silvergold_agents.search.rollouts import play_with_common_random_numbers
from silvergold_agents.solver import expectimax, transpositions
from silvergold_agents.solver.payoffs import GOES_ON, PAID, complete, new_payoffs
from silvergold_env.engine.jit.compiler import kernel, routine, widened
from silvergold_env.engine.jit.memory import scratch
from silvergold_env.engine.state import GAME, NOBODY, STRIKE, Record
from silvergold_env.engine.turn import is_over, play

_DEALS = 256
_CANDIDATES = 4  # of the others' moves


@routine
def _pass_a_round(game: Record, network: tuple, earned: int, work: tuple) -> None:
    """Seat 0 takes so many cards from the bottom of the deck, and the others move."""
    game.deck_size = max(game.deck_size - earned, 0)
    for place in range(game.deck_size if earned else 0):
        game.deck[place] = game.deck[place + earned]
    cards = network[1][0].cards[0]
    play(game, cards, widened(STRIKE))
    while game.to_move != 0 and not is_over(game):
        action, _ = choose(game, network, widened(_CANDIDATES), work)
        play_with_common_random_numbers(game, cards, action)


@routine
def _worth(game: Record, score: int) -> float:
    outcomes = scratch(OUTCOMES, np.float64)
    for index in range(OUTCOMES):
        outcomes[index] = 0.0
    game.seats[0].score = score
    add_outcome(game, widened(0), outcomes)
    return utility(game, outcomes)


@kernel
def _add_futures(
    root: np.ndarray, network: tuple, seed: Any, work: tuple, payoffs: np.ndarray, reached: np.ndarray
) -> None:
    game, trials, full = work[0][0], scratch(1, GAME), payoffs.shape[2] // 2
    for deal in range(_DEALS):
        determinize(root, seed, deal, work[0])
        for turn in range(len(reached) - 1):
            if is_over(game):
                break
            reached[turn] += 1
            for earned in range(payoffs.shape[1]):
                trials[0] = game
                _pass_a_round(trials[0], network, earned, work)
                for score in range(max(game.seats[0].score, -full), full):
                    if is_over(trials[0]):
                        payoffs[turn, earned, full + score, PAID] += _worth(trials[0], score)
                    else:
                        payoffs[turn, earned, full + score, GOES_ON] += 1
                trials[0] = game
                trials[0].finisher = 0 if game.finisher == NOBODY else game.finisher
                _pass_a_round(trials[0], network, earned, work)
                payoffs[turn, earned, 2 * full, PAID] += _worth(trials[0], full)
            _pass_a_round(game, network, widened(0), work)


def payoffs_of(root: np.ndarray, network: tuple, seed: np.uint64) -> np.ndarray:
    game, mover = root[0], root[0]["seats"][0]
    turns, open_goals = int(game["deck_size"]) // int(game["players"]) + 1, np.sum(mover["progress"] != mover["number"])
    payoffs = new_payoffs(turns, int(open_goals), int(mover["number"].sum()))
    _add_futures(root, network, seed, new_work(), payoffs, reached := np.zeros(len(payoffs)))
    payoffs /= reached.clip(1)[:, None, None, None]
    complete(payoffs)
    return payoffs


def solve_endgame(
    root: np.ndarray, actions: np.ndarray, cards: np.ndarray, payoffs: np.ndarray, max_states: int
) -> tuple[int, float] | None:
    """The best of seat 0's actions and its utility, unless that takes more than `max_states`."""
    table, work = transpositions.new_table(max_states), np.empty(1, expectimax.SEARCH)
    work["states_left"] = max_states
    best, value = expectimax.solve_for_payoffs(root, actions, cards, payoffs, table, work)
    return None if best < 0 else (int(actions[best]), value)
