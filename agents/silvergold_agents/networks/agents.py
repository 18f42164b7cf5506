"""The agents of a model that plays with torch."""

from silvergold_agents.model_file import ModelFile
from silvergold_agents.networks.policy_agent import PolicyAgent
from silvergold_agents.networks.searching_agent import SearchingAgent
from silvergold_agents.search.gumbel import GumbelSearch
from silvergold_agents.search.network_rollouts import PolicyAndValue
from silvergold_agents.shipped_digests import PLANES_V0, PPO_V0
from silvergold_env.game.rules import Rules
from silvergold_env.io import extras

_CONSIDERED = 8
_SEARCH_BY_VERSION_0 = PPO_V0, PLANES_V0  # as they did when they were released


def _network(model: ModelFile, players: int, rules: Rules, device: str, purpose: str) -> PolicyAndValue:
    if rules.version != model.observation:
        raise ValueError(f"it reads observation layout {model.observation}, and these rules have {rules.version}")
    extras.require("train", purpose, only="torch")
    from silvergold_agents.networks.loading import logits_of

    return logits_of(model, players, rules, device)


def policy_agent(model: ModelFile, players: int, rules: Rules, seed: int | None, device: str) -> PolicyAgent:
    return PolicyAgent(_network(model, players, rules, device, f"a model of the kind {model.kind!r}"), rules, seed)


def searching_agent(
    model: ModelFile, players: int, rules: Rules, seed: int | None, device: str, simulations: int
) -> SearchingAgent:
    search = GumbelSearch(_CONSIDERED, simulations)
    if model.digest in _SEARCH_BY_VERSION_0:
        search = GumbelSearch(_CONSIDERED, simulations, value_scale=1.0, version=0)
    assert model.objective is not None
    return SearchingAgent(_network(model, players, rules, device, "+search"), model.objective, rules, seed, search)
