"""Who holds the seats that the learner does not: named agents, and past selves from a pool."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from torch import nn

from silvergold_agents.interface import Agent
from silvergold_agents.networks.loading import weights_of
from silvergold_env.game.rules import Rules
from silvergold_env.game.seeds import agent_seed
from silvergold_env.io import fields
from silvergold_training.config.agents import NamedAgents
from silvergold_training.config.config import Config
from silvergold_training.config.sections import POOL, SELF
from silvergold_training.run.history import Figures
from silvergold_training.run.workers import Arrays

_KEPT_PER_GAME = 0.998  # of the earlier results against a past self, since the learner changes
_PRIOR_GAMES = 2  # drawn ones, so that no past self is ever out of the running


@dataclasses.dataclass
class PastSelf:
    weights: Arrays
    steps: int
    won: float = 0  # the sum of the learner's shares against it
    games: float = 0

    @property
    def name(self) -> str:
        return f"{POOL} {self.steps}"

    @property
    def share(self) -> float:
        """The learner's, in its latest games against this one."""
        return (self.won + _PRIOR_GAMES / 2) / (self.games + _PRIOR_GAMES)


def _is_past_self(name: str) -> bool:
    return name.partition(" ")[0] == POOL


class League:
    """A trainer shares its games out by `config.league`. For each that is not self-play, it asks `opponent_for` who
    plays, gets that one from `agent`, and tells `record` how it ended.
    """

    def __init__(self, config: Config, named: NamedAgents, past_self: Callable[[int, Rules, Arrays], Agent]) -> None:
        self._settings, self._has_pool = config.pool, POOL in config.league
        self._named, self._past_self = named, past_self
        self.pool: list[PastSelf] = []
        self.results: dict[str, list[float]] = {}  # of this worker's rollout: the sum of shares, and the games
        self._agents: dict[tuple[str, int, Rules], Agent] = {}
        self._picked, self._seed = POOL, 0
        with fields.within("opponent"):
            for name in config.league.keys() - {SELF, POOL}:
                for players, rules in config.tables:
                    self.agent(name, players, rules)

    def begin_rollout(self, steps: int, seed: int, network: nn.Module) -> None:
        self._seed, self._agents, self.results = seed, {}, {}
        if self._has_pool:
            if not self.pool or steps - self.pool[-1].steps >= self._settings.every:
                self.pool = [*self.pool, PastSelf(weights_of(network), steps)][-self._settings.size :]
            self._picked = self.pool[np.random.default_rng(seed).choice(len(self.pool), p=self.chances())].name

    def chances(self) -> np.ndarray:
        """Of each past self to be picked: prioritised fictitious self-play (Vinyals et al. 2019)."""
        weights = np.array([1 - each.share for each in self.pool]) ** self._settings.pfsp
        return weights / weights.sum()

    def opponent_for(self, name: str) -> str:
        """Who plays a new game of that member of the league. For the pool, it is the past self of this rollout."""
        return self._picked if _is_past_self(name) else name

    def has(self, name: str) -> bool:
        """Whether an opponent can go on with a game. A past self may have left the pool."""
        return not _is_past_self(name) or any(each.name == name for each in self.pool)

    def agent(self, name: str, players: int, rules: Rules) -> Agent:
        """It is made anew for each rollout, so that its luck is the same in a resumed run."""
        if (key := (name, players, rules)) not in self._agents:
            if _is_past_self(name):
                (weights,) = (each.weights for each in self.pool if each.name == name)
                self._agents[key] = self._past_self(players, rules, weights)
            else:
                self._agents[key] = self._named[name](players=players, rules=rules, seed=agent_seed(self._seed))
        return self._agents[key]

    def record(self, name: str, share: float) -> None:
        """Note the learner's share of one game against that opponent."""
        won, games = self.results.get(name, (0, 0))
        self.results[name] = [won + float(share), games + 1]

    def end_rollout(self, results: Iterable[Mapping[str, Sequence[float]]]) -> Figures:
        """Take every worker's `results`. Returns the learner's share against each member of the league."""
        pool, totals = {each.name: each for each in self.pool}, dict[str, np.ndarray]()
        for name, (won, games) in (item for of_worker in results for item in of_worker.items()):
            member = POOL if name in pool else name
            totals[member] = totals.get(member, 0) + np.array([won, games])
            if past := pool.get(name):
                kept = _KEPT_PER_GAME**games
                past.won, past.games = kept * past.won + won, kept * past.games + games
        return {f"share/{member}": float(won / games) for member, (won, games) in totals.items()}

    def state(self) -> tuple[list[Arrays], list[dict[str, Any]]]:
        records = [{"steps": each.steps, "won": each.won, "games": each.games} for each in self.pool]
        return [each.weights for each in self.pool], records

    def restore(self, weights: Sequence[Arrays], records: Sequence[Mapping[str, Any]]) -> None:
        self.pool = [PastSelf(each, **record) for each, record in zip(weights, records, strict=True)]
