"""What an algorithm is given: a task, a budget and a seed. It counts the steps and takes the learning curve."""

import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, SupportsFloat

from silvergold_agents import Agent
from silvergold_agents.registry import is_sb3_model
from silvergold_env.game.seeds import derive_seed
from silvergold_env.io import fields
from silvergold_training.benchmark.clock import Stopwatch
from silvergold_training.benchmark.kept_model import KeptModel, saved
from silvergold_training.benchmark.measure import measure
from silvergold_training.benchmark.metrics import CurvePoint, MetricLog
from silvergold_training.benchmark.tasks import Task

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv

CURVE_POINTS = 8  # after the one at the start
CURVE_DEALS = 100
_SLACK = 1.05  # a last rollout may end a little past the budget


class Unsupported(Exception):
    """An algorithm raises this to skip a task that it cannot do."""


class Trial:
    """One run of one algorithm. An algorithm is a function `(trial, **settings)` that returns its final agent.

    Attributes:
        task: What to learn.
        steps: The budget, in moves by the learner.
        seed: The run's seed. Python's, NumPy's and torch's global generators are seeded with it already.
        used: The steps made so far.
        simulated: The learner's moves in a planner's simulations so far. They are reported, and have no budget.
    """

    def __init__(self, task: Task, steps: int, seed: int) -> None:
        self.task, self.steps, self.seed = task, steps, seed
        self.used = self.simulated = 0
        self._kept: functools.partial[KeptModel] | None = None
        self._curve: list[CurvePoint] = []
        self._watched: Agent | None = None
        self._clock, self._metrics = Stopwatch(), MetricLog(steps)
        self._envs = 0

    def env(self, games: int) -> "VecEnv":
        """The task as a `SilverGoldVecEnv` that counts its own steps. Self-play has none, and is then skipped."""
        from silvergold_training.benchmark.counted_env import CountedEnv

        if self.task.is_self_play:
            raise Unsupported("it learns in one seat, and self-play needs them all")
        self._envs += 1
        seed = derive_seed(self.seed, "env", self._envs)
        return CountedEnv(self.count, games, **self.task.options, illegal_move="raise", seed=seed, threads=1)

    def watch(self, agent: Agent) -> None:
        """Name the agent that plays the model's most likely moves as it learns. Without one there is no curve."""
        self._watched = _checked(agent, "watch() needs")
        if not self._curve:
            self._add_point(agent)

    def keep(self, model: Any, network: str | None = None, settings: Mapping[str, Any] | None = None) -> None:
        """Name the model to save when the run ends: a torch network, or a Stable-Baselines3 model.

        A network of your own is opened again as `network(players=, rules=, **settings)`, by default of its own class.
        """
        if not (hasattr(model, "state_dict") or is_sb3_model(model)):
            raise ValueError(f"keep() needs a torch network or a Stable-Baselines3 model, not {fields.quote(model)}")
        self._kept = functools.partial(saved, model, network, settings, self.task)

    def count(self, steps: int, simulated: int = 0) -> None:
        """Report steps that were made in games of your own, built from `task.options`, and those of simulations."""
        self.simulated += fields.whole_number(simulated, "simulated")
        self.used += fields.whole_number(steps, "steps")
        if self.used > self.steps * _SLACK:
            raise ValueError(f"it made {self.used:,} steps, which is over 5% more than the budget of {self.steps:,}")
        due = len(self._curve) * self.steps / CURVE_POINTS <= self.used < self.steps
        if due and self._watched is not None:
            self._add_point(self._watched)

    def log(self, /, **metrics: SupportsFloat) -> None:
        """Record numbers of your own at the current step, as in `trial.log(loss=loss)`, for the results and plots.

        Those that fall in the same 64th of the budget are averaged.
        """
        for name, value in metrics.items():
            self._metrics.add(name, value, self.used)

    def _add_point(self, agent: Agent) -> None:
        with self._clock.paused():  # measuring is no part of training
            result = measure(agent, self.task, min(CURVE_DEALS, self.task.deals), "tuning").result.value
            self._curve.append({"steps": self.used, "seconds": self._clock.seconds, "result": result})

    def _finish(self, agent: Agent) -> list[CurvePoint]:
        """The curve, which ends with the final agent."""
        self._add_point(_checked(agent, "an algorithm must return"))
        return self._curve


def _checked(agent: Agent, need: str) -> Agent:
    if not isinstance(agent, Agent):
        raise ValueError(f"{need} an object with act(observations, masks), not {fields.quote(agent)}")
    return agent
