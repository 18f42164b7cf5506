"""Between a network in torch and its model file."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from silvergold_agents.kinds import KINDS, OWN, kind_named, kind_of, kind_of_class
from silvergold_agents.model_file import GameSpec, ModelFile
from silvergold_agents.networks.built_in import BuiltInNetwork
from silvergold_agents.networks.devices import find_device
from silvergold_agents.networks.scoring import Logits
from silvergold_agents.references import call_named
from silvergold_env.game.rules import Rules
from silvergold_env.io import fields


def build_network(name: str, settings: Mapping[str, Any], players: int, rules: Rules) -> nn.Module:
    """A fresh network. `name` is one of our kinds, or the user's own as `module:Class`."""
    kind = kind_named(name)
    arguments = kind.read_settings(settings) | {"players": players, "rules": rules}
    network = kind.network(**arguments) if kind.network else call_named(name, **arguments)
    if not isinstance(network, nn.Module):
        raise ValueError(f"{name} must return a torch.nn.Module, not {type(network).__name__}")
    return network


def weights_of(network: nn.Module) -> dict[str, np.ndarray]:
    """A copy of the weights. NumPy has no bfloat16, and float32 holds it exactly."""
    state = {
        name: each.float() if each.dtype == torch.bfloat16 else each for name, each in network.state_dict().items()
    }
    return {name: tensor.detach().cpu().numpy().copy() for name, tensor in state.items()}


def set_weights(network: nn.Module, weights: Mapping[str, np.ndarray]) -> None:
    try:
        network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    except RuntimeError as error:
        raise ValueError(f"the weights do not fit {type(network).__name__}: {' '.join(str(error).split())}") from None


def settings_of(network: nn.Module) -> dict[str, Any]:
    """What builds one of our networks again, or a subclass of one."""
    if not isinstance(network, BuiltInNetwork):
        return {}
    held: Any = getattr(network, "settings", {})
    settings = dict(held) if isinstance(held, Mapping) else vars(held).copy()
    if not kind_of(network).is_own:
        return settings
    by_position, keywords = network.built_with
    given = {key: value for key, value in keywords.items() if key not in ("players", "rules")}
    if by_position > 2:  # beyond the players and the rules, so they can be told only by what they changed
        base = next((kind for kind in map(kind_of_class, type(network).__mro__) if kind.network), OWN)
        defaults = base.read_settings({})
        return {key: value for key, value in settings.items() if value != defaults.get(key)} | given
    return given


def model_file(
    network: nn.Module,
    trained_for: Sequence[GameSpec],
    reference: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> ModelFile:
    """`reference` and `settings` are how the user named and built a network of their own."""
    if not (kind := kind_of(network)).is_own and reference is None:
        return ModelFile(kind.name, weights_of(network), settings_of(network), trained_for)
    header = {
        "network": reference or f"{type(network).__module__}:{type(network).__qualname__}",
        "settings": settings_of(network) if settings is None else dict(settings),
    }
    return ModelFile(OWN.name, weights_of(network), header, trained_for)


def seats_seen(model: ModelFile, players: int) -> int:
    """A user's network that was trained on games of several sizes has always seen as many seats as the largest has."""
    sizes = {size for size, _ in model.trained_for}
    return max(players, *sizes) if KINDS[model.kind].is_own and len(sizes) > 1 else players


def network_of(model: ModelFile, players: int, rules: Rules) -> nn.Module:
    """A model's network with its weights, on the CPU. Torch's generator is left as it was."""
    kind, settings = model.kind, model.settings
    if KINDS[kind].is_own:
        kind, settings = model.network or "", fields.mapping(settings.get("settings", {}), "settings")
    with torch.random.fork_rng(devices=[]):
        network = build_network(kind, settings, seats_seen(model, players), rules)
    set_weights(network, model.weights)
    return network


def logits_of(model: ModelFile, players: int, rules: Rules, device: str = "cpu") -> Logits:
    return Logits(network_of(model, players, rules).to(find_device(device)), seats_seen(model, players))
