"""The peers' side of `speed.py`, which starts this in their own environment.

It prints each work's bytes a move as JSON, and then answers each line `[name, seconds]` with that work's rate.
"""

import json
import sys
from typing import Any

import jax
import numpy as np
import pettingzoo
import pgx
import pyspiel
from open_spiel.python.observation import make_observation
from pgx.experimental import auto_reset

from timing import BYTES_A_LISTED_ACTION, GAMES, Work, aec_loop, rate, replayed, stepped


def open_spiel(name: str) -> Work:
    """Observed into a NumPy array, which is quicker than the list that `observation_tensor` makes."""
    game, rng, listed = pyspiel.load_game(name), np.random.default_rng(0), []
    observation = make_observation(game)

    def record(seed: int) -> list[int]:
        state = game.new_initial_state()
        while not state.is_terminal():
            listed.append(len(state.legal_actions()))
            state.apply_action(int(rng.choice(state.legal_actions())))
        return state.history()

    def replay(seed: int, actions: list[int]) -> None:
        state = game.new_initial_state()
        for action in actions:
            observation.set_from(state, state.current_player())
            state.legal_actions()
            state.apply_action(action)

    work = replayed(record, replay, 0)
    return work._replace(bytes_a_move=observation.tensor.nbytes + BYTES_A_LISTED_ACTION * float(np.mean(listed)))


def pgx_batch(name: str) -> Work:
    """One compiled, vectorised step with Pgx's own `auto_reset`. Its random keys are made outside the time."""
    env, key = pgx.make(name), jax.random.PRNGKey(0)
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, GAMES))
    step_all = jax.jit(jax.vmap(auto_reset(env.step, env.init)))

    @jax.jit
    def draw(key: Any, masks: Any) -> tuple[Any, Any, Any]:
        key, for_actions, for_resets = jax.random.split(key, 3)
        return key, jax.random.categorical(for_actions, jax.numpy.log(masks)), jax.random.split(for_resets, GAMES)

    def choose() -> list[Any]:
        nonlocal key
        key, *choice = jax.block_until_ready(draw(key, state.legal_action_mask))
        return choice

    def step(choice: list[Any]) -> None:
        nonlocal state
        state = jax.block_until_ready(step_all(state, *choice))

    return stepped(choose, step, GAMES, (state.observation.nbytes + state.legal_action_mask.nbytes) / GAMES)


def main() -> None:
    jax.config.update("jax_platforms", "cpu")
    works = {
        "PettingZoo Connect Four": aec_loop(pettingzoo.make("aec", "classic/connect_four-v3")),
        "OpenSpiel Othello": open_spiel("othello"),
        "Pgx Othello": pgx_batch("othello"),
        "Pgx Connect Four": pgx_batch("connect_four"),
    }
    print(json.dumps({name: work.bytes_a_move for name, work in works.items()}), flush=True)
    for line in sys.stdin:
        name, seconds = json.loads(line)
        print(rate(works[name], seconds), flush=True)


if __name__ == "__main__":
    main()
