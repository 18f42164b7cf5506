"""Our side of `speed.py`: the standard two-player game, played at random through each interface."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import gymnasium
import numpy as np

import silvergold_agents
import silvergold_env as sg
from silvergold_agents.afterstate.kind import compiled_network
from silvergold_agents.afterstate.shortlists import shortlists
from silvergold_agents.registry import model_of
from timing import BYTES_A_LISTED_ACTION, GAMES, Work, replayed, stepped

PLANE_BYTES = sg.observation_space().high.nbytes
MOVE_BYTES = PLANE_BYTES + sg.ACTIONS
_FILLS = 50  # for each wake of the threads, so that waking them takes next to none of the time
_COUNTED_STEPS = 1000


def game_loop() -> Work:
    rng, listed = np.random.default_rng(0), []

    def record(seed: int) -> list[int]:
        game, actions = sg.Game(seed=seed), []
        while not game.is_over:
            listed.append(len(game.legal_actions()))
            actions.append(int(rng.choice(game.legal_actions())))
            game.play(actions[-1])
        return actions

    def replay(seed: int, actions: list[int]) -> None:
        game = sg.Game(seed=seed)
        for action in actions:
            game.observe(game.to_move)
            game.legal_actions()
            game.play(action)

    work = replayed(record, replay, 0)
    return work._replace(bytes_a_move=PLANE_BYTES + BYTES_A_LISTED_ACTION * float(np.mean(listed)))


def _staggered(games: int, threads: int) -> tuple[sg.GameBatch, silvergold_agents.Agent]:
    """Games that begin together end together. Spread over all their stages, any few steps are a fair sample."""
    batch, agent = sg.GameBatch(games, threads=threads), silvergold_agents.load("random")
    for ahead in np.linspace(0, games, 44):
        batch.step(agent.act(batch.observations, batch.masks), np.arange(games) < ahead)
    return batch, agent


def game_batch(threads: int, games: int = GAMES, pause: float = 0.0) -> Work:
    batch, agent = _staggered(games, threads)

    def choose() -> np.ndarray:
        end = time.perf_counter() + pause  # as if a network were choosing
        actions = agent.act(batch.observations, batch.masks)
        while time.perf_counter() < end:
            pass
        return actions

    return stepped(choose, batch.step, games, MOVE_BYTES)


def afterstates(games: int) -> Work:
    """Each afterstate counts as a move. The time includes checking the input and making the arrays."""
    batch, agent = _staggered(games, threads=1)

    def run() -> tuple[float, float]:
        batch.step(agent.act(batch.observations, batch.masks))
        started = time.perf_counter()
        moves = len(sg.afterstates(batch.observations, batch.masks).actions)
        return moves, time.perf_counter() - started

    return Work(PLANE_BYTES, run)


def compiled_values(name: str) -> Work:
    """Each afterstate that a model values in its own games counts as a move. The time includes the rival's island."""
    network, batch = compiled_network(model_of(name), sg.Rules()), _staggered(GAMES, threads=1)[0]

    def run() -> tuple[float, float]:
        batch.step(network(batch.observations, batch.masks).argmax(axis=1))
        turns = shortlists(batch.observations, batch.masks, network.inputs, network.weights, network.rules)
        started = time.perf_counter()
        moves = len(network.q_values(turns.games, turns.actions, turns.first_move))
        return moves, time.perf_counter() - started

    return Work(0, run)


def filling(threads: int) -> Work:
    """No game at all: each thread sets its share of a batch's bytes to one value, and never waits for another."""
    shares, pool = (
        [np.zeros(GAMES * MOVE_BYTES // threads, np.int8) for _ in range(threads)],
        ThreadPoolExecutor(threads),
    )

    def fill(share: np.ndarray) -> float:
        started = time.perf_counter()
        for _ in range(_FILLS):
            share.fill(1)
        return time.perf_counter() - started

    return Work(MOVE_BYTES, lambda: (GAMES * _FILLS, float(np.mean(list(pool.map(fill, shares))))))


class _Counted:
    def __init__(self, name: str) -> None:
        self._agent, self.moves = silvergold_agents.load(name), 0

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        self.moves += len(masks)
        return self._agent.act(observations, masks)


def _view(opponent: Any, copy: bool) -> tuple[Callable[[], np.ndarray], Callable[[np.ndarray], Any]]:
    envs = gymnasium.make_vec("SilverGold-v0", GAMES, opponent=opponent, copy=copy)
    agent, (observations, infos) = silvergold_agents.load("random"), envs.reset(seed=0)

    def step(actions: np.ndarray) -> np.ndarray:
        nonlocal observations, infos
        observations, _, terminated, _, infos = envs.step(actions)
        return terminated

    return lambda: agent.act(observations, infos["action_mask"]), step


def vector_view(opponent: str, copy: bool = False) -> Work:
    """Both sides' moves count, and the opponent's choosing is in the time. A twin run counts the moves in a step."""
    choose, step = _view(counted := _Counted(opponent), copy=False)
    paused = sum(int(step(choose()).sum()) for _ in range(_COUNTED_STEPS))
    moves = GAMES + (counted.moves - paused) / _COUNTED_STEPS
    return stepped(*_view(opponent, copy), moves, (1 + copy) * MOVE_BYTES * GAMES / moves)
