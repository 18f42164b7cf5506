"""From a model file to the agent that plays with it."""

import dataclasses
import warnings
from collections.abc import Hashable, Mapping

import numpy as np

from silvergold_agents.afterstate import compiled as afterstate_v1
from silvergold_agents.afterstate import layers as afterstate
from silvergold_agents.afterstate import logits as afterstate_logits
from silvergold_agents.afterstate.agent import AfterstateAgent
from silvergold_agents.afterstate.inputs.afterstate_v1 import RECORD
from silvergold_agents.afterstate.master import MasterV1Agent
from silvergold_agents.frozen.master_v0.agent import MasterAgent
from silvergold_agents.frozen.placement_v0 import compiled as placement_numpy
from silvergold_agents.frozen.placement_v0.settings import PlacementSettings
from silvergold_agents.interface import Agent, UntrainedRulesWarning, require_cpu
from silvergold_agents.model_file import ModelFile
from silvergold_agents.networks.policy_agent import PolicyAgent
from silvergold_agents.networks.searching_agent import SearchingAgent
from silvergold_agents.records import record_for
from silvergold_agents.search.lookahead import LookaheadAgent
from silvergold_env.engine.observation.versions import OBSERVATION_SHAPES
from silvergold_env.engine.state import GOAL_RULES, HAND_RULES
from silvergold_env.game.rules import Rules, RulesLike
from silvergold_env.io import extras, fields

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
    if not any(players == trained and _play_alike(rules, known) for trained, known in model.trained_for):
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
    if model.kind in ("island", "own") or simulations:
        if rules.version != model.observation:
            raise ValueError(f"it reads observation layout {model.observation}, and these rules have {rules.version}")
        extras.require("train", "+search" if simulations else f"a model of the kind {model.kind!r}", only="torch")
        from silvergold_agents.networks.loading import logits_of

        network = logits_of(model, players, rules, device)
        if simulations and model.objective:
            return SearchingAgent(network, model.objective, rules, seed, simulations)
        return PolicyAgent(network, rules, seed)
    require_cpu(device, "it plays without torch")
    if model.kind == "afterstate-policy":
        weights = _weights_of_shapes(model, afterstate_logits.WEIGHT_SHAPES)
        return AfterstateAgent(afterstate_logits.AfterstateLogits(weights, rules), rules, seed)
    if model.kind == "afterstate" and record_for(model.kind, model.settings) == RECORD:
        return MasterV1Agent(_weights_of_shapes(model, afterstate_v1.WEIGHT_SHAPES), rules, seed)
    if model.kind == "afterstate":
        return MasterAgent(_weights_of_shapes(model, afterstate.WEIGHT_SHAPES), rules, seed)
    settings = PlacementSettings.read(model.settings)
    weights = _weights_of_shapes(model, placement_numpy.weight_shapes(settings))
    return PolicyAgent(placement_numpy.PlacementForward(weights, rules, settings), rules, seed)


def _weights_of_shapes(model: ModelFile, shapes: Mapping[str, tuple[int, ...]]) -> dict[str, np.ndarray]:
    """Kernels index the weights, so each must have just the shape that they expect."""
    for name, shape in shapes.items():
        if name not in model.weights or model.weights[name].shape != shape:
            raise ValueError(f"its weight {name!r} is missing or does not have the shape {shape}")
    return {name: model.weights[name].astype(np.float32) for name in shapes}


def _play_alike(rules: Rules, other: Rules) -> bool:
    """An observation does not show who began."""
    return rules == other or rules.to_dict() | {"first_player": 0} == other.to_dict() | {"first_player": 0}
