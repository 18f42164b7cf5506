"""The tasks. A released task never changes: a change makes a new version beside it."""

import dataclasses
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from silvergold_env import PRESETS, Rules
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
_BUDGET = 2**18
_AS_IN_TRAINING: Any = None
HEURISTIC = "heuristic-v0"


@dataclasses.dataclass(frozen=True)
class Task:
    """What a learner trains on, for how many steps, and where its final model is measured."""

    name: str
    players: int = 2
    rules: Rules = _STANDARD
    opponent: str = HEURISTIC  # in every other seat; `self` where the learner holds them all
    reward: str = "score"  # the environment's option
    steps: int = _BUDGET
    test_rules: Rules = _AS_IN_TRAINING
    test_opponent: str = _AS_IN_TRAINING  # after self-play, the heuristic
    deals: int = 1000  # each is played from every seat

    def __post_init__(self) -> None:
        vars(self).update(
            rules=Rules.load(self.rules),
            test_rules=Rules.load(self.test_rules or self.rules),
            test_opponent=self.test_opponent or (HEURISTIC if self.is_self_play else self.opponent),
        )

    @property
    def is_self_play(self) -> bool:
        return self.opponent == SELF

    @property
    def options(self) -> dict[str, Any]:
        """The training game, as arguments for `GameBatch` in self-play, and otherwise for a single-agent view."""
        game = {"players": self.players, "rules": self.rules, "reward": self.reward}
        return game if self.is_self_play else game | {"opponent": self.opponent}

    def to_dict(self) -> dict[str, Any]:
        return {key: value.to_dict() if isinstance(value, Rules) else value for key, value in vars(self).items()}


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
        )
    }
)


def read_task(value: Any, key: str = "task") -> Task:
    """A task by its name. Without a version it is the newest, which is listed last."""
    if isinstance(value, Task):
        return value
    newest = {name.rpartition("-")[0]: task for name, task in TASKS.items()}
    if name := fields.match(value, TASKS):
        return TASKS[name]
    return newest[fields.choice(value, "task", newest)]
