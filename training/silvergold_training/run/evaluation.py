"""How a model in training fares, on deals that are set aside for tuning."""

import math

import numpy as np

from silvergold_agents.arena.games import play_deals
from silvergold_agents.arena.intervals import share_interval
from silvergold_agents.interface import Agent
from silvergold_env import evaluation_seeds
from silvergold_env.game.shares import shares
from silvergold_training.config.agents import NamedAgents
from silvergold_training.config.config import Config
from silvergold_training.run.trainer import Trainer
from silvergold_training.run.workers import Workers


class Evaluator:
    """Plays the same deals each time against copies of each opponent. Each worker plays a part of them.

    Alone, the model and the opponent each play every deal, and the higher score wins it.
    """

    def __init__(self, config: Config, workers: Workers, agents: NamedAgents) -> None:
        self._players, self._rules = config.evaluated_game
        seeds = evaluation_seeds(math.ceil(config.evaluation.games / self._players), purpose="tuning")
        self._seeds, self._workers = seeds[workers.rank :: workers.count], workers
        self._opponents = {label: agents[name] for label, name in config.evaluation.opponents.items()}

    def __call__(self, trainer: Trainer) -> dict[str, float]:
        results: dict[str, float] = {}
        agent = trainer.agent(self._players, self._rules)
        alone = self._play([agent]) if self._players == 1 and self._opponents else None
        for name, factory in self._opponents.items():
            opponent = factory(players=self._players, rules=self._rules, seed=0)
            if alone is None:
                scores = self._play([agent, *[opponent] * (self._players - 1)])
            else:
                scores = np.concatenate([alone, self._play([opponent])], axis=-1)
            share = share_interval(shares(scores)[..., 0])
            figures = {"share": share.value, "low": share.low, "high": share.high, "score": scores[..., 0].mean()}
            results |= {f"{key}/{name}": float(figure) for key, figure in figures.items()}
        return results

    def _play(self, agents: list[Agent]) -> np.ndarray:
        own = play_deals(agents, self._seeds, self._rules).tolist() if self._seeds else []
        return np.array([deal for part in self._workers.exchange(own) for deal in part])
