"""The games that a learner trains on: who sits where, and what each move pays."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv

from silvergold_agents.interface import Agent
from silvergold_agents.references import import_named
from silvergold_env import ACTIONS, GameBatch, observation_space
from silvergold_env.engine.observation.v0 import PLANES_SHARED
from silvergold_env.envs.answers import read_answer
from silvergold_env.game.rules import Rules
from silvergold_env.game.seeds import derive_seed
from silvergold_env.io import fields
from silvergold_training.run.config import POOL, SELF, Config, Reward

EVERY_SEAT = -1


class Step(NamedTuple):
    """What a reward function is told of one move in each of n games. It returns (n, players) rewards."""

    movers: np.ndarray  # (n,) seats
    actions: np.ndarray  # (n,)
    score_changes: np.ndarray  # (n, players)
    outcomes: np.ndarray  # (n, players): the `outcome` reward; 0 until the game ends
    done: np.ndarray  # (n,)
    scores: np.ndarray  # (n, players): after the move; the final scores where done


def reward_function(reward: Reward) -> Callable[[Step], np.ndarray]:
    if reward.function is None:
        return lambda step: reward.score * step.score_changes + reward.outcome * step.outcomes
    own = import_named(reward.function)

    def checked(step: Step) -> np.ndarray:
        rewards = np.asarray(own(step))
        if rewards.shape != step.scores.shape or rewards.dtype.kind not in "biuf" or not np.isfinite(rewards).all():
            raise ValueError(
                f"{reward.function} must return finite numbers of shape (games, players) = {step.scores.shape}, "
                f"not {rewards.dtype} of shape {rewards.shape}"
            )
        return rewards

    return checked


class Table:
    """Games of one size under one set of rules. Between calls, the learner is to move in every one."""

    def __init__(self, games: int, players: int, rules: Rules, seed: int, config: Config) -> None:
        self.batch = GameBatch(games, players, rules, seed=seed, threads=1, illegal_move="raise")
        share = {SELF: 0, POOL: config.pool.share}.get(config.opponent, 1)
        # Where there is an opponent, the learner's seat moves on with each game.
        self.learner = np.where(np.arange(games) < share * games, np.arange(games) % players, EVERY_SEAT)
        self.opponent: Agent | None = None
        self._opponent_name = config.opponent
        self.final_scores: list[int] = []
        self._pay = reward_function(config.reward)

    def step(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Make the learner's moves and the replies. Returns each seat's rewards, and where the game ended."""
        rewards, done = self._move(actions, np.ones(len(actions), bool))
        self.let_opponent_move(rewards, done)
        return rewards, done

    def let_opponent_move(self, rewards: np.ndarray, done: np.ndarray) -> None:
        batch = self.batch
        while (waiting := (self.learner != EVERY_SEAT) & (self.learner != batch.to_move)).any():
            assert self.opponent is not None
            actions = np.zeros(len(batch), np.int64)
            answer = self.opponent.act(batch.observations[waiting], batch.masks[waiting])
            with fields.within(f"opponent {self._opponent_name!r}"):
                actions[waiting] = read_answer(answer, batch, waiting.nonzero()[0])
            paid, ended = self._move(actions, waiting)
            rewards[~done] += paid[~done]  # the opening moves of the next game are no part of this one
            done |= ended

    def _move(self, actions: np.ndarray, where: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        batch = self.batch
        before, movers = batch.scores(), batch.to_move.copy()
        batch.step(actions, where)
        done = batch.done.copy()
        scores = np.where(done[:, None], batch.final_scores, batch.scores())
        step = Step(movers, actions, scores - before, batch.rewards, done, scores)
        rewards = np.zeros(scores.shape, np.float32)
        rewards[where] = self._pay(Step(*(array[where] for array in step)))
        if done.any():
            learner = self.learner[done, None]
            self.final_scores += scores[done][(learner == EVERY_SEAT) | (learner == np.arange(batch.players))].tolist()
            moves_on = done & (self.learner != EVERY_SEAT)
            self.learner[moves_on] = (self.learner[moves_on] + 1) % batch.players
        return rewards, done


class Tables(VecEnv):
    """All of a run's tables as one batch. Smaller tables' observations are padded with empty seats.

    A step pays every seat, which no stock algorithm expects: it is a `VecEnv` only for `SelfPlayPPO`.
    """

    def __init__(self, config: Config) -> None:
        self.players = max(config.players)
        listed = Counter(config.tables)
        ends = np.cumsum(list(listed.values())) * config.ppo.games // listed.total()
        self._parts = np.split(np.arange(config.ppo.games), ends[:-1])
        self.tables = [
            Table(len(part), players, rules, derive_seed(config.seed, "table", index), config)
            for index, (part, (players, rules)) in enumerate(zip(self._parts, listed, strict=True))
        ]
        super().__init__(config.ppo.games, observation_space(self.players), spaces.Discrete(ACTIONS))

    def seat_opponents(self, make: Callable[[int, Rules], Agent]) -> None:
        for table in self.tables:
            if (table.learner != EVERY_SEAT).any():
                batch = table.batch
                table.opponent = make(batch.players, batch.rules)
                table.let_opponent_move(np.zeros(batch.rewards.shape), np.zeros(len(batch), bool))

    def write_turns(self, observations: np.ndarray, masks: np.ndarray, seats: np.ndarray) -> None:
        """Write what the learner faces in each game. The padding in `observations` must be zero already."""
        for table, part in zip(self.tables, self._parts, strict=True):
            games, planes = slice(part[0], part[-1] + 1), table.batch.observations
            observations[games, : planes.shape[1] - PLANES_SHARED] = planes[:, :-PLANES_SHARED]
            observations[games, -PLANES_SHARED:] = planes[:, -PLANES_SHARED:]
            masks[games], seats[games] = table.batch.masks, table.batch.to_move

    def play(self, actions: np.ndarray, rewards: np.ndarray, done: np.ndarray) -> None:
        for table, part in zip(self.tables, self._parts, strict=True):
            rewards[part, : table.batch.players], done[part] = table.step(actions[part])

    def take_final_scores(self) -> list[int]:
        """The learner's scores in the games that have ended since the last call."""
        scores = [score for table in self.tables for score in table.final_scores]
        for table in self.tables:
            table.final_scores.clear()
        return scores

    def snapshot(self) -> list[dict[str, Any]]:
        return [{"batch": table.batch.snapshot(), "learner": table.learner.tolist()} for table in self.tables]

    def restore(self, snapshot: Sequence[Mapping[str, Any]]) -> None:
        for table, saved in zip(self.tables, snapshot, strict=True):
            table.batch.restore(saved["batch"])
            table.learner[:] = saved["learner"]

    def reset(self) -> np.ndarray:
        """Stable-Baselines3 calls this before it learns. The games in progress go on."""
        return np.zeros((self.num_envs, *self.observation_space.shape), np.int8)  # type: ignore[misc]

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [{"render_mode": None}[attr_name]] * self.num_envs

    def close(self) -> None:
        pass

    def _not_offered(self, *args: Any, **kwargs: Any) -> Any:
        raise TypeError("these tables pay every seat: for one learner, use silvergold_env.sb3.SilverGoldVecEnv")

    step_async = step_wait = set_attr = env_method = env_is_wrapped = _not_offered
