"""Who holds the seats that the learner does not: a named agent, or a past self from a pool."""

import copy
from collections.abc import Mapping

import numpy as np

from silvergold_agents.networks.loading import set_weights, weights_of
from silvergold_agents.registry import resolve
from silvergold_env.game.seeds import agent_seed
from silvergold_env.io import fields
from silvergold_training.run.config import POOL, SELF, Config
from silvergold_training.run.games import TrainingGames
from silvergold_training.run.learner import Groups, Learner


class TrainingOpponents:
    def __init__(self, config: Config, learner: Learner) -> None:
        self._config, self._learner = config, learner
        self.pool: list[dict[str, np.ndarray]] = []
        self.pooled_at = 0
        self._past_self = copy.deepcopy(learner.network) if config.opponent == POOL else None
        self._named = None
        if config.opponent not in (SELF, POOL):
            with fields.within("opponent"):
                self._named = resolve(config.opponent)
                for players, rules in config.tables:
                    self._named(players=players, rules=rules, seed=0)

    def take_seats(self, games: TrainingGames, steps: int, seed: int) -> None:
        """Seat the opponents of the next rollout."""
        if (named := self._named) is not None:
            games.seat_opponents(lambda players, rules: named(players=players, rules=rules, seed=agent_seed(seed)))
        elif self._past_self is not None:
            if not self.pool or steps - self.pooled_at >= self._config.pool.every:
                self.pool = [*self.pool, weights_of(self._learner.network)][-self._config.pool.size :]
                self.pooled_at = steps
            set_weights(self._past_self, self.pool[seed % len(self.pool)])
            games.seat_opponents(lambda _, rules: self._learner.agent(rules, self._past_self))

    def state(self) -> Groups:
        return {f"pool {index}": weights for index, weights in enumerate(self.pool)}

    def restore(self, groups: Mapping[str, dict[str, np.ndarray]], pooled_at: int) -> None:
        size = sum(group.startswith("pool ") for group in groups)
        self.pool, self.pooled_at = [groups[f"pool {index}"] for index in range(size)], pooled_at
