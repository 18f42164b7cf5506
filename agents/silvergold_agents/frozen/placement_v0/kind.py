"""What `kinds.py` needs of this model without torch."""

import dataclasses
from typing import Any

from silvergold_agents.frozen.placement_v0.compiled import PlacementForward, weight_shapes
from silvergold_agents.frozen.placement_v0.features import RECORD
from silvergold_agents.frozen.placement_v0.settings import PlacementSettings
from silvergold_agents.kinds import FeatureRecord, Settings
from silvergold_agents.model_file import ModelFile
from silvergold_agents.networks.policy_agent import PolicyAgent
from silvergold_env.game.rules import Rules


def read_settings(given: Settings) -> dict[str, Any]:
    return dataclasses.asdict(PlacementSettings.read(given))


def record(settings: Settings) -> FeatureRecord:
    read_settings(settings)  # which refuses other features
    return RECORD


def policy_agent(model: ModelFile, rules: Rules, seed: int | None) -> PolicyAgent:
    settings = PlacementSettings.read(model.settings)
    return PolicyAgent(PlacementForward(model.weights_of_shapes(weight_shapes(settings)), rules, settings), rules, seed)
