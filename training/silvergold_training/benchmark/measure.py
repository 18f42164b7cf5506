"""How good an agent is at a task."""

import dataclasses
import functools
import os

import numpy as np

from silvergold_agents import Agent, load
from silvergold_agents.arena import Estimate, mean_interval, play_deals, share_interval, shares
from silvergold_agents.arena.results import margins
from silvergold_agents.arena.workers import one_torch_thread
from silvergold_env import evaluation_seeds
from silvergold_env.io import fields
from silvergold_training.benchmark.tasks import HEURISTIC, Task, read_task

RANDOM = "random-v0"


@dataclasses.dataclass(frozen=True)
class Evaluation:
    """An agent's results on a task's deals, with 95% intervals over the deals."""

    result: Estimate  # the margin on a scale where `random-v0` has 0 and `heuristic-v0` has 1
    margin: Estimate  # its score minus the best of the others'; alone, its score
    share: Estimate  # of wins; alone, against `heuristic-v0`'s score on the same deal


def _named(name: str | os.PathLike[str], task: Task) -> Agent:
    return load(name, task.players, task.test_rules, seed=0)


def _play(agent: Agent, task: Task, deals: int, purpose: str) -> np.ndarray:
    """Scores (deals, rotations, players), with the agent's first."""
    others = [_named(task.test_opponent, task)] * (task.players - 1)
    return play_deals([agent, *others], evaluation_seeds(deals, purpose=purpose), task.test_rules)


@functools.lru_cache(maxsize=128)
def _baseline(name: str, task: Task, deals: int, purpose: str) -> np.ndarray:
    return _play(_named(name, task), task, deals, purpose)


def _margin(scores: np.ndarray) -> np.ndarray:
    return (scores if scores.shape[-1] == 1 else margins(scores))[..., 0]


def measure(agent: Agent, task: Task, deals: int, purpose: str) -> Evaluation:
    with one_torch_thread():
        scores = _play(agent, task, deals, purpose)
    zero, one = (_baseline(name, task, deals, purpose) for name in (RANDOM, HEURISTIC))
    margin, floor, unit = mean_interval(_margin(scores)), _margin(zero).mean(), _margin(one).mean()
    contest = np.concatenate([scores, one], axis=-1) if task.players == 1 else scores
    result = Estimate(*(float((figure - floor) / (unit - floor)) for figure in margin))
    return Evaluation(result, margin, share_interval(shares(contest)[..., 0]))


def evaluate(agent: Agent | str | os.PathLike[str], task: Task | str, purpose: str = "report") -> Evaluation:
    """Measure an agent, or a model that was trained elsewhere, as a run's final model is measured.

    `purpose="tuning"` uses other deals, so that choosing a model does not spoil the reported ones.
    """
    task = read_task(task)
    player = agent if isinstance(agent, Agent) else _named(agent, task)
    return measure(player, task, task.deals, fields.choice(purpose, "purpose", ("report", "tuning")))
