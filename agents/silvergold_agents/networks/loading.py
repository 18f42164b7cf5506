"""Between a network in torch and its model file."""

import dataclasses
import inspect
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from silvergold_agents.afterstate.policy import AfterstatePolicy
from silvergold_agents.frozen.placement_v0.network import PlacementNetwork
from silvergold_agents.island.network import IslandNetwork
from silvergold_agents.model_file import GameSpec, ModelFile
from silvergold_agents.networks.devices import find_device
from silvergold_agents.networks.scoring import Logits
from silvergold_agents.references import call_named, import_named
from silvergold_env.game.rules import Rules
from silvergold_env.io import fields

_OURS: dict[str, type[nn.Module]] = {
    "placement": PlacementNetwork,
    "afterstate-policy": AfterstatePolicy,
    "island": IslandNetwork,
}


def build_network(kind: str, settings: Mapping[str, Any], players: int, rules: Rules) -> nn.Module:
    """A fresh network. `kind` is one of ours, or the user's own as `module:Class`."""
    if kind == "placement":
        return PlacementNetwork(rules, **settings)
    if kind == "afterstate-policy":
        if settings:
            raise ValueError(
                f"the afterstate policy has no settings, so leave out {fields.quote(next(iter(settings)))}"
            )
        return AfterstatePolicy(rules)
    if kind == "island":
        return IslandNetwork(players, rules, **fields.keyed(settings, "settings", _setting_names(IslandNetwork)))
    own = import_named(kind)
    is_placement = isinstance(own, type) and issubclass(own, PlacementNetwork)
    seats = {} if is_placement and "players" not in inspect.signature(own).parameters else {"players": players}
    network = call_named(kind, **{**settings, **seats, "rules": rules})
    if not isinstance(network, nn.Module):
        raise ValueError(f"{kind} must return a torch.nn.Module, not {type(network).__name__}")
    return network


def _setting_names(kind: type) -> list[str]:
    return [name for name in inspect.signature(kind).parameters if name not in ("players", "rules")]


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
    """What builds one of our networks again, or a subclass that takes the same settings."""
    if not isinstance(network, PlacementNetwork | IslandNetwork):
        return {}
    settings = dataclasses.asdict(network.settings) if isinstance(network, PlacementNetwork) else network.settings
    parameters = inspect.signature(type(network)).parameters
    takes_all = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    return {key: value for key, value in settings.items() if takes_all or key in parameters}


def model_file(
    network: nn.Module,
    trained_for: Sequence[GameSpec],
    reference: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> ModelFile:
    """`reference` and `settings` are how the user named and built a network of their own."""
    kind = next((kind for kind, ours in _OURS.items() if type(network) is ours), None)
    if kind is not None and reference is None:
        return ModelFile(kind, weights_of(network), settings_of(network), trained_for)
    header = {
        "network": reference or f"{type(network).__module__}:{type(network).__qualname__}",
        "settings": settings_of(network) if settings is None else dict(settings),
    }
    return ModelFile("own", weights_of(network), header, trained_for)


def seats_seen(model: ModelFile, players: int) -> int:
    """A user's network that was trained on games of several sizes has always seen as many seats as the largest has."""
    sizes = {size for size, _ in model.trained_for}
    return max(players, *sizes) if model.kind == "own" and len(sizes) > 1 else players


def network_of(model: ModelFile, players: int, rules: Rules) -> nn.Module:
    """A model's network with its weights, on the CPU. Torch's generator is left as it was."""
    kind, settings = model.kind, model.settings
    if kind == "own":
        kind, settings = model.network or "", fields.mapping(settings.get("settings", {}), "settings")
    with torch.random.fork_rng(devices=[]):
        network = build_network(kind, settings, seats_seen(model, players), rules)
    set_weights(network, model.weights)
    return network


def logits_of(model: ModelFile, players: int, rules: Rules, device: str = "cpu") -> Logits:
    return Logits(network_of(model, players, rules).to(find_device(device)), seats_seen(model, players))
