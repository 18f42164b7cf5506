"""Small agents, well and badly behaved, that worker processes can import."""

import dataclasses
import functools
import os
from pathlib import Path

import numba
import numpy as np

import silvergold_agents


class First:
    """Plays the lowest legal action, and counts the games that each call asks about."""

    def __init__(self, **options):
        self.asked = []

    def act(self, observations, masks):
        self.asked.append(len(masks))
        return masks.argmax(axis=1)


class Last(First):
    def act(self, observations, masks):
        self.asked.append(len(masks))
        return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


class Illegal(First):
    def act(self, observations, masks):
        return masks.argmin(axis=1)


class Raises(First):
    def act(self, observations, masks):
        raise KeyError("no idea")


class Crashes(First):
    def act(self, observations, masks):
        os._exit(1)


class Endless(First):
    def act(self, observations, masks):
        while True:
            np.linalg.norm(masks)


class OneThread(First):
    def act(self, observations, masks):
        variables = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"
        assert {os.environ[name] for name in variables} == {"1"} and numba.get_num_threads() == 1
        return super().act(observations, masks)


@dataclasses.dataclass
class DiesOnce:
    """A factory of `greedy`. Once `trigger` exists, the next one to move removes it and takes its process down."""

    trigger: Path

    def __call__(self, **options):
        agent = silvergold_agents.load("greedy", **options)
        return _Doomed(agent, self.trigger)


@dataclasses.dataclass
class _Doomed:
    agent: silvergold_agents.Agent
    trigger: Path

    def act(self, observations, masks):
        try:
            self.trigger.unlink()
        except FileNotFoundError:
            return self.agent.act(observations, masks)
        os._exit(1)


def _through_act(name, **options):
    agent = silvergold_agents.load(name, **options)
    act = agent.act
    agent.act = lambda observations, masks: act(observations, masks)
    return agent


random_through_act, greedy_through_act = (functools.partial(_through_act, name) for name in ("random", "greedy"))


def needs_a_small_seed(players, rules, seed):
    np.random.RandomState(seed)
    return First()


def cannot_be_built(**options):
    raise KeyError("no weights")


class Fractional(First):
    def act(self, observations, masks):
        return masks.argmax(axis=1) + 0.5


class Miscounts(First):
    def act(self, observations, masks):
        return masks.reshape(7, 7)


def refuses(**options):
    raise ValueError("not today")
