"""What `kinds.py` needs of this model."""

from silvergold_agents.afterstate.inputs import afterstate_v0
from silvergold_agents.frozen.master_v0.agent import MasterV0Agent
from silvergold_agents.kinds import FeatureRecord, Settings
from silvergold_agents.model_file import ModelFile
from silvergold_env.game.rules import Rules


def record(settings: Settings) -> FeatureRecord:
    return afterstate_v0.RECORD


def master_agent(model: ModelFile, rules: Rules, seed: int | None) -> MasterV0Agent:
    return MasterV0Agent(model.weights_of_shapes(afterstate_v0.WEIGHT_SHAPES), rules, seed)
