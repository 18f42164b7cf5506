"""From a model file to the agent that plays with it."""

import dataclasses
import warnings
from collections.abc import Hashable

from silvergold_agents.interface import Agent, UntrainedRulesWarning, require_cpu
from silvergold_agents.kinds import KINDS
from silvergold_agents.model_file import ModelFile
from silvergold_agents.networks.agents import policy_agent
from silvergold_agents.search.lookahead import LookaheadAgent
from silvergold_env.engine.observation.versions import OBSERVATION_SHAPES
from silvergold_env.engine.state import GOAL_RULES, HAND_RULES
from silvergold_env.game.rules import Rules, RulesLike
from silvergold_env.io import fields

_warned_of: set[tuple[str, int, Hashable]] = set()


def agent_of(
    model: ModelFile,
    players: int = 2,
    rules: RulesLike = "standard",
    seed: int | None = 0,
    device: str = "cpu",
    simulations: int = 0,
) -> Agent:
    """The model's agent, which searches if it has simulations. It warns, once, of a game it was not trained for."""
    rules = Rules.load(rules)
    with fields.within(model.name):
        agent = _build(model, players, rules, seed, device, simulations)
    if not model.is_trained_for(players, rules):
        _warn_once(model.name, players, rules, f"{rules.preset or 'these'} rules")
    agent.on_rules = _Watch(
        model.name, frozenset(_as_shown(*game) for game in [(players, rules), *model.trained_for]), rules.version
    )
    return agent


def _as_shown(players: int, rules: Rules) -> tuple[int, int, int]:
    return (
        OBSERVATION_SHAPES[rules.version].get(players, (0,))[0],
        GOAL_RULES.index(rules.goal_rule),
        HAND_RULES.index(rules.hand_rule),
    )


@dataclasses.dataclass(frozen=True)
class _Watch:
    """Warns when a model that was loaded for one game is asked about another, for which it was not trained."""

    name: str
    expected: frozenset[tuple[int, int, int]]
    version: int

    def __call__(self, planes: int, goal_rule: int, hand_rule: int) -> None:
        if (planes, goal_rule, hand_rule) not in self.expected:
            players = next(n for n, shape in OBSERVATION_SHAPES[self.version].items() if shape[0] == planes)
            goals, hand = dict(enumerate(GOAL_RULES)).get(goal_rule), dict(enumerate(HAND_RULES)).get(hand_rule)
            _warn_once(self.name, players, (goals, hand), f"goal_rule {goals} and hand_rule {hand}")


def _warn_once(name: str, players: int, rules: Hashable, in_words: str) -> None:
    if (name, players, rules) not in _warned_of:
        _warned_of.add((name, players, rules))
        game = f"{players} player{'s' * (players > 1)} under {in_words}"
        message = f"{name} was not trained for {game}: it plays legally, but may play badly."
        warnings.warn(message, UntrainedRulesWarning, stacklevel=5)


def _build(
    model: ModelFile, players: int, rules: Rules, seed: int | None, device: str, simulations: int
) -> LookaheadAgent:
    kind = KINDS[model.kind]
    if simulations and kind.searching_agent:
        return kind.searching_agent(model, players, rules, seed, device, simulations)
    if kind.compiled_agent is None:
        return policy_agent(model, players, rules, seed, device)
    require_cpu(device, "it plays without torch")
    return kind.compiled_agent(model, rules, seed)
