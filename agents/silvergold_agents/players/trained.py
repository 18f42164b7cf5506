"""From a model file to the agent that plays with it."""

import warnings
from collections.abc import Mapping

import numpy as np

from silvergold_agents.features.placement_settings import PlacementSettings
from silvergold_agents.interface import Agent, UntrainedRulesWarning, require_cpu
from silvergold_agents.model_file import ModelFile
from silvergold_agents.networks import afterstate, placement_numpy
from silvergold_agents.players.master import MasterAgent
from silvergold_agents.players.policy import PolicyAgent
from silvergold_env.game.rules import Rules, RulesLike
from silvergold_env.io import extras, fields

_warned_of: set[tuple[str, int, Rules]] = set()


def agent_of(
    model: ModelFile, players: int = 2, rules: RulesLike = "standard", seed: int | None = 0, device: str = "cpu"
) -> Agent:
    """The model's agent. It warns, once, of a game that the model was not trained for."""
    rules = Rules.load(rules)
    with fields.within(model.name):
        agent = _build(model, players, rules, seed, device)
    is_known = any(players == trained and _play_alike(rules, known) for trained, known in model.trained_for)
    if not is_known and (model.name, players, rules) not in _warned_of:
        _warned_of.add((model.name, players, rules))
        game = f"{players} player{'s' * (players > 1)} under {rules.preset or 'these'} rules"
        message = f"{model.name} was not trained for {game}: it plays legally, but may play badly."
        warnings.warn(message, UntrainedRulesWarning, stacklevel=4)
    return agent


def _build(model: ModelFile, players: int, rules: Rules, seed: int | None, device: str) -> Agent:
    if model.kind in ("island", "own"):
        extras.require("train", f"a model of the kind {model.kind!r}", only="torch")
        from silvergold_agents.networks.loading import logits_of

        return PolicyAgent(logits_of(model, players, rules, device), rules, seed)
    require_cpu(device, "it plays without torch")
    if model.kind == "afterstate":
        return MasterAgent(_weights_of_shapes(model, afterstate.WEIGHT_SHAPES), rules, seed)
    settings = PlacementSettings(**fields.keyed(model.settings, "settings", vars(PlacementSettings())))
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
