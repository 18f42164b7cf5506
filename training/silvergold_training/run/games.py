"""The games that a learner trains on, and who sits where."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from silvergold_agents.interface import Agent
from silvergold_agents.networks.scoring import with_empty_seats
from silvergold_agents.references import users_code
from silvergold_env import GameBatch, observation_space
from silvergold_env.envs.opponents import EVERY_SEAT, ask, opponent_turns
from silvergold_env.game.rules import Rules
from silvergold_env.game.seeds import derive_seed
from silvergold_training.run.config import POOL, SELF, Config
from silvergold_training.run.rewards import Step, reward_function


class GameGroup:
    """Games of one size under one set of rules. Between calls, the learner is to move in every one."""

    def __init__(self, players: int, rules: Rules, learner_seats: np.ndarray, seed: int, config: Config) -> None:
        self.batch = GameBatch(len(learner_seats), players, rules, seed=seed, threads=1, illegal_move="raise")
        self.learner_seats = learner_seats  # where there is an opponent, the learner moves on by a seat with each game
        self.opponent: Agent | None = None
        self.final_scores: list[int] = []
        self._opponent_name, self._pay = config.opponent, reward_function(config.reward)

    def step(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Make the learner's moves and the replies. Returns each seat's rewards, and where the game ended."""
        rewards, done = self._move(actions, np.ones(len(actions), bool))
        self.let_opponent_move(rewards, done)
        return rewards, done

    def let_opponent_move(self, rewards: np.ndarray, done: np.ndarray) -> None:
        for waiting in opponent_turns(self.batch, self.learner_seats):
            assert self.opponent is not None
            with users_code():
                actions = ask(self.opponent, self._opponent_name, self.batch, waiting)
            paid, ended = self._move(actions, waiting)
            rewards[~done] += paid[~done]  # the opening moves of the next game are no part of this one
            done |= ended

    def _move(self, actions: np.ndarray, where: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        batch, seats = self.batch, self.learner_seats
        before, movers = batch.scores(), batch.to_move.copy()
        batch.step(actions, where)
        done = batch.done.copy()
        scores = np.where(done[:, None], batch.final_scores, batch.scores())
        step = Step(movers, actions, scores - before, batch.rewards, done, scores)
        rewards = np.zeros(scores.shape, np.float32)
        rewards[where] = self._pay(Step(*(array[where] for array in step)))
        if done.any():
            held = (seats[done, None] == EVERY_SEAT) | (seats[done, None] == np.arange(batch.players))
            self.final_scores += scores[done][held].tolist()
            moves_on = done & (seats != EVERY_SEAT)
            seats[moves_on] = (seats[moves_on] + 1) % batch.players
        return rewards, done


class TrainingGames:
    """One worker's games, as one batch. The games of a run are numbered, and dealt out to the workers in turn."""

    def __init__(self, config: Config, rank: int = 0, workers: int = 1) -> None:
        self.players = max(config.players)
        self.observation_shape = observation_space(self.players).shape
        self.groups: list[GameGroup] = []
        self._places: list[tuple[int, np.ndarray]] = []  # of each group: its kind of game, and its games among those
        self._rows: list[slice] = []
        listed = Counter(config.tables)
        ends = np.cumsum(list(listed.values())) * config.learning.games // listed.total()
        opposed = {SELF: 0, POOL: config.pool.share}.get(config.opponent, 1)
        for kind, (numbers, (players, rules)) in enumerate(
            zip(np.split(np.arange(config.learning.games), ends[:-1]), listed, strict=True)
        ):
            if len(places := np.flatnonzero(numbers % workers == rank)):
                seats = np.where(places < opposed * len(numbers), (places // workers + rank) % players, EVERY_SEAT)
                seed = derive_seed(config.seed, "table", kind, rank)
                self._rows.append(slice(len(self), len(self) + len(places)))
                self._places.append((kind, places))
                self.groups.append(GameGroup(players, rules, seats, seed, config))
        # A move in a game that is thrown away shows up a faulty reward function before anything is written.
        trial = GameGroup(*config.tables[0], np.array([EVERY_SEAT]), 0, config)
        trial.step(trial.batch.masks.argmax(axis=1))

    def __len__(self) -> int:
        return sum(len(group.batch) for group in self.groups)

    def seat_opponents(self, make: Callable[[int, Rules], Agent]) -> None:
        for group in self.groups:
            if (group.learner_seats != EVERY_SEAT).any():
                batch = group.batch
                group.opponent = make(batch.players, batch.rules)
                group.let_opponent_move(np.zeros(batch.rewards.shape), np.zeros(len(batch), bool))

    def write_turns(self, observations: np.ndarray, masks: np.ndarray, seats: np.ndarray) -> None:
        """Write what the learner faces in each game."""
        for group, rows in zip(self.groups, self._rows, strict=True):
            observations[rows] = with_empty_seats(group.batch.observations, self.players)
            masks[rows], seats[rows] = group.batch.masks, group.batch.to_move

    def play(self, actions: np.ndarray, rewards: np.ndarray, done: np.ndarray) -> None:
        """Make a move in each game, and write what it and the replies paid each seat, and which games they ended."""
        for group, rows in zip(self.groups, self._rows, strict=True):
            rewards[rows, : group.batch.players], done[rows] = group.step(actions[rows])

    def take_final_scores(self) -> list[int]:
        """The learner's scores in the games that have ended since the last call."""
        scores = [score for group in self.groups for score in group.final_scores]
        for group in self.groups:
            group.final_scores.clear()
        return scores

    def snapshot(self) -> list[list[Any]]:
        """For each game: its kind, its place among those, its position, its generator and the learner's seat."""
        rows: list[list[Any]] = []
        for group, (kind, places) in zip(self.groups, self._places, strict=True):
            saved = group.batch.snapshot()
            columns = places.tolist(), saved["games"], saved["generators"], group.learner_seats.tolist()
            rows += [[kind, *row] for row in zip(*columns, strict=True)]
        return rows

    @staticmethod
    def joined(snapshots: Sequence[Sequence[Sequence[Any]]]) -> list[dict[str, Any]]:
        """All the workers' snapshots as a checkpoint holds them, which does not show whose game was which."""
        kinds: dict[int, list[Sequence[Any]]] = {}
        for kind, _, *game in sorted((row for rows in snapshots for row in rows), key=lambda row: (row[0], row[1])):
            kinds.setdefault(kind, []).append(game)
        columns = (zip(*rows, strict=True) for rows in kinds.values())
        return [{"batch": {"games": games, "generators": rngs}, "learner": seats} for games, rngs, seats in columns]

    def restore(self, joined: Sequence[Mapping[str, Any]]) -> None:
        for group, (kind, places) in zip(self.groups, self._places, strict=True):
            saved = joined[kind]
            group.batch.restore({key: [column[place] for place in places] for key, column in saved["batch"].items()})
            group.learner_seats[:] = np.array(saved["learner"])[places]
