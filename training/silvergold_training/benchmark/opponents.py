"""A task's opponents, looked up once."""

import dataclasses
import secrets
from collections.abc import Mapping

from silvergold_agents.registry import SHIPPED, ResolvedAgent, resolve
from silvergold_training.benchmark.tasks import TASKS, Task


@dataclasses.dataclass(frozen=True)
class ResolvedTask(Task):
    """A task that holds the opponents which are not ours. It equals another only if their weights and code do."""

    digests: tuple[str, ...] = ()
    opponents: Mapping[str, ResolvedAgent] = dataclasses.field(default_factory=dict, compare=False)

    def _held(self, opponent: str) -> str | ResolvedAgent:
        return self.opponents.get(opponent, opponent)


def resolve_opponents(task: Task) -> Task:
    """Read their files, once. One that does not fit its game is refused now, and not after the training."""
    games = [(task.test_opponent, task.test_rules), *((each.opponent, each.rules) for each in task.test_sets)]
    games += [] if task.is_self_play else [(task.opponent, task.rules)]
    if task.players == 1 or isinstance(task, ResolvedTask) or TASKS.get(task.name) == task:
        return task
    found = {name: resolve(name) for name in dict(games)}
    for name, rules in games:
        found[name](players=task.players, rules=rules, seed=0)
    held = {name: agent for name, agent in found.items() if name not in SHIPPED}
    digests = tuple(agent.digest or secrets.token_hex() for agent in held.values())  # code with no file may be any
    return ResolvedTask(**vars(task), digests=digests, opponents=held) if held else task
