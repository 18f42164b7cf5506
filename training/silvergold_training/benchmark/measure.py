"""How good an agent is at a task."""

import dataclasses
import functools
import os
from collections.abc import Mapping

import numpy as np

from silvergold_agents import Agent, load
from silvergold_agents.arena import Estimate, mean_interval, play_deals, play_games, share_interval, shares
from silvergold_agents.arena.results import margins
from silvergold_agents.arena.workers import one_torch_thread
from silvergold_env import Game, evaluation_seeds
from silvergold_env.io import fields
from silvergold_training.benchmark.regret import regrets
from silvergold_training.benchmark.tasks import HEURISTIC, Task, read_task

RANDOM = "random-v0"


@dataclasses.dataclass(frozen=True)
class Evaluation:
    """An agent's results on a task's deals, with 95% intervals over the deals.

    Attributes:
        result: The margin on a scale where `random-v0` has 0 and `heuristic-v0` has 1. On an exact task perfect play
            has 1, and the result is 1 minus the regret as a fraction of `random-v0`'s.
        margin: Its score minus the best of the others'; alone, its score.
        share: Of wins; alone, against `heuristic-v0`'s score on the same deal.
        regret: The expected points given away in a game against perfect play. It is None unless the task is exact.
        regret_by_move: The mean regret of a game's first move, its second, and so on. They add up to `regret`.
        test_sets: The result on each of the task's further test sets, each on its own scale.
    """

    result: Estimate
    margin: Estimate
    share: Estimate
    regret: Estimate | None = None
    regret_by_move: tuple[float, ...] = ()
    test_sets: Mapping[str, Estimate] = dataclasses.field(default_factory=dict, hash=False)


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


def _on_scale(figure: Estimate, zero: float, one: float, task: Task) -> Estimate:
    if zero == one:
        best = "perfect play" if task.exact else HEURISTIC
        raise ValueError(f"the task {task.name} has no scale, since {RANDOM} does as well as {best} on its deals")
    value, *ends = (float((each - zero) / (one - zero)) + 0.0 for each in figure)  # not -0.0
    return Estimate(value, *sorted(ends))


def _solo_regrets(agent: Agent, task: Task, deals: int, purpose: str) -> tuple[np.ndarray, np.ndarray]:
    """Scores as `_play` gives them, and regrets (deals, moves)."""
    seeds = evaluation_seeds(deals, purpose=purpose)
    played = play_games([Game(1, task.test_rules, seed) for seed in seeds], [agent], seeds=seeds)
    return played.scores[:, None], regrets(task.test_rules, seeds, played.actions)


@functools.lru_cache(maxsize=128)
def _random_regret(task: Task, deals: int, purpose: str) -> float:
    return mean_interval(_solo_regrets(_named(RANDOM, task), task, deals, purpose)[1].sum(axis=1)).value


def _share(scores: np.ndarray, heuristics: np.ndarray) -> Estimate:
    contest = np.concatenate([scores, heuristics], axis=-1) if scores.shape[-1] == 1 else scores
    return share_interval(shares(contest)[..., 0])


def _measure_exactly(agent: Agent, task: Task, deals: int, purpose: str) -> Evaluation:
    with one_torch_thread():
        scores, lost = _solo_regrets(agent, task, deals, purpose)
    regret, share = mean_interval(lost.sum(axis=1)), _share(scores, _baseline(HEURISTIC, task, deals, purpose))
    result = _on_scale(regret, _random_regret(task, deals, purpose), 0, task)
    return Evaluation(result, mean_interval(_margin(scores)), share, regret, tuple(lost.mean(axis=0).tolist()))


def measure(agent: Agent, task: Task, deals: int, purpose: str) -> Evaluation:
    if task.exact:
        return _measure_exactly(agent, task, deals, purpose)
    with one_torch_thread():
        scores = _play(agent, task, deals, purpose)
    zero, one = (_baseline(name, task, deals, purpose) for name in (RANDOM, HEURISTIC))
    margin = mean_interval(_margin(scores))
    return Evaluation(_on_scale(margin, _margin(zero).mean(), _margin(one).mean(), task), margin, _share(scores, one))


def measure_in_full(agent: Agent | str | os.PathLike[str], task: Task, purpose: str) -> Evaluation:
    """On all the deals of every test."""

    def on(test: Task) -> Evaluation:
        return measure(agent if isinstance(agent, Agent) else _named(agent, test), test, test.deals, purpose)

    return dataclasses.replace(on(task), test_sets={name: on(test).result for name, test in task.other_tests.items()})


def evaluate(agent: Agent | str | os.PathLike[str], task: Task | str, purpose: str = "report") -> Evaluation:
    """Measure an agent, or a model that was trained elsewhere, as a run's final model is measured.

    `purpose="tuning"` uses other deals, so that choosing a model does not spoil the reported ones.
    """
    return measure_in_full(agent, read_task(task), fields.choice(purpose, "purpose", ("report", "tuning")))
