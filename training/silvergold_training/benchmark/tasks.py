"""The tasks. A released task never changes: a change makes a new version beside it."""

import dataclasses
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from silvergold_env import PRESETS, Rules
from silvergold_env.engine.state import MAX_PLAYERS, REWARDS
from silvergold_env.io import fields
from silvergold_training.run.config import SELF

_STANDARD = PRESETS["standard"]
# With all 50 cards the heuristic averages 48 of 52 points alone, which leaves no room above it.
_SHORT_DECK = Rules(deck={card: (copies + 1) // 3 for card, copies in _STANDARD.deck.items()})
_FEW_ISLANDS = Rules(
    islands=[
        ["~cb~ge~g", "bghhgffb", "dahhcafh", "fdhghgdg", "eeeceehc", "~.fheffg", "fd.~cbda", "~~d~~g~h"],
        ["gdf~~ggh", "hdh~fbdh", "hfhbehac", "~fb.ehd~", "~fgdbgef", "df.eghfg", "~cchcgca", "eeg~a~~e"],
        ["f~e~~efa", "g~bcehg~", ".echcddh", "~dgbhgg~", "~gcbgedh", "dbffg.eh", "~ehhhfdf", "af~cfhag"],
        ["dbd~c~f~", "~hegcf.e", "chhhhehf", "~fafffg~", "dghedgba", "~cfaddhe", ".ggchegb", "~g~bh~ge"],
    ]
)
_SMALL = Rules(
    land=16,
    goals={"star": 3, "triangle": 4, "square": 4, "circle": 5},
    deck={"I2": 1, "I3": 1, "L3": 2, "O4": 2, "T4": 2, "S4": 1, "L4": 1},
)
_MEDIUM = Rules(
    land=20,
    goals={"star": 2, "triangle": 3, "square": 4, "circle": 5, "diamond": 6},
    deck={"I2": 1, "I3": 2, "L3": 2, "O4": 2, "T4": 2, "S4": 2, "L4": 1},
)
_BUDGET = 2**18
_AS_IN_TRAINING: Any = None
HEURISTIC = "heuristic-v0"


@dataclasses.dataclass(frozen=True)
class Task:
    """What a learner trains on, for how many steps, and where its final model is measured.

    Attributes:
        name: The heading of its column in the report.
        players: From 1 to 4.
        rules: A `Rules`, a preset's name, a YAML file's path or a mapping.
        opponent: The name of the agent in every other seat, or `self` where the learner holds them all.
        reward: The environment's option.
        steps: The budget, in moves by the learner.
        test_rules: Where the model is measured; by default as in training.
        test_opponent: By default as in training, and `heuristic-v0` after self-play.
        deals: How many measure the final model. Each is played from every seat.
        exact: Whether to measure regret with the solver, so that perfect play has the result 1. For small solo games.
    """

    name: str
    players: int = 2
    rules: Rules = _STANDARD
    opponent: str = HEURISTIC
    reward: str = "score"
    steps: int = _BUDGET
    test_rules: Rules = _AS_IN_TRAINING
    test_opponent: str = _AS_IN_TRAINING
    deals: int = 1000
    exact: bool = False

    def __post_init__(self) -> None:
        vars(self).update(
            name=fields.label(self.name, "name", 200),
            players=fields.whole_number(self.players, "players", 1, MAX_PLAYERS),
            reward=fields.choice(self.reward, "reward", REWARDS),
            steps=fields.whole_number(self.steps, "steps", 1),
            deals=fields.whole_number(self.deals, "deals", 1),
            exact=fields.truth(self.exact, "exact"),
            rules=Rules.load(self.rules),
            test_rules=Rules.load(self.test_rules or self.rules),
            test_opponent=self.test_opponent or (HEURISTIC if self.is_self_play else self.opponent),
        )
        if self.exact and self.players != 1:
            raise ValueError(f"the solver takes solo games, so an exact task needs players: 1, not {self.players}")

    @property
    def is_self_play(self) -> bool:
        return self.opponent == SELF

    @property
    def options(self) -> dict[str, Any]:
        """The training game, as arguments for `GameBatch` in self-play, and otherwise for a single-agent view."""
        game = {"players": self.players, "rules": self.rules, "reward": self.reward}
        return game if self.is_self_play else game | {"opponent": self.opponent}

    def to_dict(self) -> dict[str, Any]:
        """As a config gives a task. `exact` is there only if true, so the first release's records still match."""
        given = {key: value for key, value in vars(self).items() if key != "exact" or value}
        return {key: value.to_dict() if isinstance(value, Rules) else value for key, value in given.items()}


TASKS: Mapping[str, Task] = MappingProxyType(
    {
        task.name: task
        for task in (
            Task("solo-v0", players=1, rules=_SHORT_DECK, deals=2000),
            Task("vs-greedy-v0", opponent="greedy-v0"),
            Task("vs-heuristic-v0"),
            Task("outcome-v0", reward="outcome"),
            Task("four-players-v0", players=4, deals=500),
            Task("collect-v0", rules=PRESETS["collect"]),
            Task("self-play-v0", opponent=SELF),
            Task("generalisation-v0", rules=_FEW_ISLANDS, test_rules=_STANDARD),
            Task("exact-small-v0", players=1, rules=_SMALL, exact=True),
            Task("exact-medium-v0", players=1, rules=_MEDIUM, deals=500, exact=True),
        )
    }
)


def _own_task(value: Mapping[str, Any]) -> Task:
    given = fields.keyed(value, "a task", [field.name for field in dataclasses.fields(Task)], ["name"])
    for key in ("opponent", "test_opponent"):
        if key in given:
            given[key] = fields.label(given[key], key, 4096)
    task = Task(**given)
    if fields.match(task.name, TASKS):
        raise ValueError(f"{task.name} is a released task, so give yours another name")
    return task


def read_task(value: Any, key: str = "task") -> Task:
    """A mapping of a `Task`'s fields, or a name. Without a version that means the newest, which is listed last."""
    if isinstance(value, Task):
        return value
    if isinstance(value, Mapping):
        with fields.within(key):
            return _own_task(value)
    newest = {name.rpartition("-")[0]: task for name, task in TASKS.items()}
    if name := fields.match(value, TASKS):
        return TASKS[name]
    return newest[fields.choice(value, "task", newest)]
