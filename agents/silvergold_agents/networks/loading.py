"""From a model file to its network in torch."""

from silvergold_agents.model_file import ModelFile
from silvergold_agents.networks.placement import Logits, build_own_network, set_weights
from silvergold_env.game.rules import Rules


def logits_of(model: ModelFile, players: int, rules: Rules, device: str = "cpu") -> Logits:
    network = build_own_network(model.network or "", players, rules)
    set_weights(network, model.weights)
    return Logits(network.to(device))
