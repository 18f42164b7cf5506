"""The agents that a player may meet: four levels, and those named on the command line."""

import functools
from collections.abc import Callable, Iterable
from typing import cast

from silvergold_agents.interface import Agent, Analyst
from silvergold_agents.registry import resolve
from silvergold_env import Game
from silvergold_env.io import fields

LEVELS = {"easy": "greedy", "medium": "casual", "hard": "ppo", "master": "master"}
FIRST_OPPONENT = LEVELS["medium"]
ANALYST = LEVELS["master"]


def agent_named(name: str) -> str:
    """The agent behind a level's name. Any other name is an agent's own."""
    level = fields.match(name, LEVELS)
    return LEVELS[level] if level else name


def level_of(agent: str) -> str | None:
    return next((level for level, name in LEVELS.items() if name == agent), None)


def next_level(agents: Iterable[str]) -> str | None:
    """The agent one level above the strongest level among some agents, if there is one."""
    ladder = list(LEVELS.values())
    above = max((ladder.index(name) + 1 for name in agents if name in ladder), default=len(ladder))
    return ladder[above] if above < len(ladder) else None


class Roster:
    """Builds the agents on offer, and no others: a name in a request or a file is never taken for a path."""

    def __init__(self, opponents: Iterable[str] = ()) -> None:
        self._factory: Callable[[str], Callable[..., Agent]] = functools.cache(resolve)
        own = [name for name in opponents if not level_of(name)]
        for name in own:
            self._factory(name)  # a bad name stops the command at once, not the first game
        self.names = list(dict.fromkeys([*LEVELS.values(), *own]))

    def build(self, name: str, game: Game, seed: int) -> Agent:
        if name not in self.names:
            raise ValueError(f"no agent {fields.quote(name)} is on offer; {fields.suggest(name, self.names)}")
        return self._factory(name)(players=game.players, rules=game.rules, seed=seed)

    def analyst(self, game: Game) -> Analyst:
        """Always fresh and with one seed, so that a position gets the same advice each time it is asked about."""
        return cast(Analyst, self.build(ANALYST, game, 0))

    def warm_up(self) -> None:
        """Load, or on a first run compile, the kernels of a game, in the order that a newcomer needs them."""
        game = Game(seed=0)
        game.play(game.legal_actions()[0])
        observation, mask = game.observe(game.to_move), game.action_mask()
        for name in dict.fromkeys([FIRST_OPPONENT, *LEVELS.values()]):
            self.build(name, game, 0).act(observation[None], mask[None])
        self.analyst(game).analyse(observation, mask)
