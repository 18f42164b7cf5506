"""How a model in training fares, on deals that are set aside for tuning."""

import math

import numpy as np

from silvergold_agents.arena.games import play_deals
from silvergold_agents.arena.intervals import share_interval
from silvergold_agents.interface import Agent
from silvergold_agents.registry import resolve
from silvergold_env import evaluation_seeds
from silvergold_env.game.shares import shares
from silvergold_env.io import fields
from silvergold_training.run.config import Config


class Evaluator:
    """Plays the same deals each time, at the config's first table, against copies of each opponent.

    Alone, the model and the opponent each play every deal, and the higher score wins it.
    """

    def __init__(self, config: Config) -> None:
        self.players, self.rules = config.tables[0]
        self._seeds = evaluation_seeds(math.ceil(config.evaluation.games / self.players), purpose="tuning")
        with fields.within("evaluation: opponents"):
            self._opponents = {name: resolve(name) for name in config.evaluation.opponents}

    def __call__(self, agent: Agent) -> dict[str, float]:
        results: dict[str, float] = {}
        alone = play_deals([agent], self._seeds, self.rules) if self.players == 1 else None
        for name, factory in self._opponents.items():
            opponent = factory(players=self.players, rules=self.rules, seed=0)
            if alone is None:
                scores = play_deals([agent, *[opponent] * (self.players - 1)], self._seeds, self.rules)
            else:
                scores = np.concatenate([alone, play_deals([opponent], self._seeds, self.rules)], axis=-1)
            share = share_interval(shares(scores)[..., 0])
            figures = {"share": share.value, "low": share.low, "high": share.high, "score": scores[..., 0].mean()}
            results |= {f"{key}/{name}": float(figure) for key, figure in figures.items()}
        return results
