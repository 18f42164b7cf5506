"""The players in the other seats of a single-agent view."""

import functools
import importlib.metadata
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from silvergold_env.engine.kernels.many_games import EVERY_SEAT
from silvergold_env.envs.answers import WrongAnswer, read_answer
from silvergold_env.game.batch import GameBatch
from silvergold_env.game.rules import Rules
from silvergold_env.game.seeds import agent_seed, derive_seed
from silvergold_env.io import fields
from silvergold_env.io.files import PathLike


class _Player(Protocol):
    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray: ...


def opponent_turns(
    batch: GameBatch, learner_seats: np.ndarray, paused: np.ndarray | None = None
) -> Iterator[np.ndarray]:
    """The games that wait for an opponent, again after each step, until the learner is to move in all.

    The caller steps those games, and may then change `learner_seats` and `paused` in place. A game is left alone if it
    is paused, or if its learner's seat is EVERY_SEAT, as in self-play:

        for waiting in opponent_turns(batch, seats):
            batch.step(ask(agent, "greedy", batch, waiting), waiting)
    """
    while True:
        waiting = (batch.to_move != learner_seats) & (learner_seats != EVERY_SEAT)
        if paused is not None:
            waiting &= ~paused
        if not np.count_nonzero(waiting):
            return
        yield waiting


def ask(opponent: _Player, name: str, batch: GameBatch, turns: np.ndarray) -> np.ndarray:
    """An opponent's legal action for each game where `turns` is true, from one call of `act`, and 0 elsewhere."""
    actions, rows = np.zeros(len(batch), np.int64), turns.nonzero()[0]
    if len(rows):
        answer = opponent.act(batch.observations.take(rows, 0), batch.masks.take(rows, 0))
        try:
            actions[rows] = read_answer(answer, batch, rows)
        except WrongAnswer as wrong:  # an opponent never forfeits, or the learner would be rewarded for a bug
            raise ValueError(f"opponent {name!r}: {wrong}") from None
    return actions


class CompiledPolicy(NamedTuple):
    """An agent's `compiled_policy`: the engine can make the very moves of its `act`, without writing observations."""

    kind: int  # from `engine.compiled_policies`
    luck: np.random.Generator
    act: Callable[..., np.ndarray]


def _compiled_policy_of(agent: Any) -> CompiledPolicy | None:
    policy = getattr(agent, "compiled_policy", None)
    # It does not stand for an `act` that a subclass or a wrapper has put in place of the original.
    return policy if isinstance(policy, CompiledPolicy) and getattr(agent.act, "__func__", None) is policy.act else None


OpponentLike: TypeAlias = PathLike | _Player | Sequence[PathLike | _Player]


@functools.cache
def _resolver() -> Callable[[PathLike], Callable[..., _Player]]:
    """`silvergold_agents.resolve`, which this package must not import."""
    for entry in importlib.metadata.entry_points(group="silvergold.loaders", name="agent"):
        return importlib.import_module(entry.module).resolve
    raise ValueError("an opponent's name is found through the installed package: pip install it, or pass an object")


def _is_name(opponent: object) -> bool:
    """A name may come resolved, as `silvergold_agents.resolve` gives it."""
    return isinstance(opponent, str | os.PathLike) or (callable(opponent) and hasattr(type(opponent), "digest"))


class Opponents:
    """One agent for all the other seats, or one for each, in turn order after the learner."""

    def __init__(self, opponent: OpponentLike, players: int, rules: Rules, seed: int) -> None:
        self._given: list[Any] = [opponent] if players > 1 else []
        if isinstance(opponent, list | tuple):
            self._given = fields.sequence(opponent, f"with {players} players, opponent", players - 1, players - 1)
        for given in self._given:
            if hasattr(given, "predict") and not hasattr(given, "act"):
                raise ValueError(
                    f"a {type(given).__name__} has predict and no act: to play against a Stable-Baselines3 model, "
                    'pass silvergold_agents.from_sb3(model), or "sb3:PATH" for its zip'
                )
            if not _is_name(given) and (isinstance(given, type) or not callable(getattr(given, "act", None))):
                raise ValueError(
                    f"an opponent must be a name or an object with act(observations, masks), not {fields.quote(given)}"
                )
        # A file is read once, so that a seed gives the same game whatever becomes of the file.
        self._factories = [_resolver()(given) if _is_name(given) else None for given in self._given]
        self._players, self._rules = players, rules
        self.reseed(seed)

    def reseed(self, seed: int) -> None:
        """Build the named opponents anew. Objects are their owner's to seed."""
        game = {"players": self._players, "rules": self._rules}
        self._agents = [
            given if factory is None else factory(**game, seed=agent_seed(derive_seed(seed, "opponent", number)))
            for number, (given, factory) in enumerate(zip(self._given, self._factories, strict=True))
        ]
        named = len(self._given) == 1 and _is_name(self._given[0])  # so it plays by the batch's rules
        self.compiled_policy = _compiled_policy_of(self._agents[0]) if named else None

    def move(self, batch: GameBatch, learner_seats: np.ndarray, waiting: np.ndarray) -> None:
        """Step the games that are waiting for an opponent."""
        if self.compiled_policy is None:
            batch.step(self._choose(batch, learner_seats, waiting), waiting)
        else:
            rows = waiting.nonzero()[0]
            batch._step_by_policy(self.compiled_policy.kind, rows, self.compiled_policy.luck.random(len(rows)))

    def _choose(self, batch: GameBatch, learner_seats: np.ndarray, waiting: np.ndarray) -> np.ndarray:
        names = [str(given) if _is_name(given) else type(given).__name__ for given in self._given]
        if len(self._agents) == 1:
            return ask(self._agents[0], names[0], batch, waiting)
        places = (batch.to_move - learner_seats) % self._players - 1
        answers = (ask(agent, names[n], batch, waiting & (places == n)) for n, agent in enumerate(self._agents))
        return sum(answers, np.zeros(len(batch), np.int64))
