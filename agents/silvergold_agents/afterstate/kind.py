"""What `kinds.py` needs of this family without torch."""

from silvergold_agents.afterstate import compiled, logits
from silvergold_agents.afterstate.agent import AfterstateAgent
from silvergold_agents.afterstate.calibration import correction_of
from silvergold_agents.afterstate.inputs.afterstate_v1 import RECORD
from silvergold_agents.afterstate.master import MasterV1Agent
from silvergold_agents.kinds import FeatureRecord, Settings
from silvergold_agents.model_file import ModelFile
from silvergold_env.game.rules import Rules


def record(settings: Settings) -> FeatureRecord:
    return RECORD


def master_agent(model: ModelFile, rules: Rules, seed: int | None) -> MasterV1Agent:
    weights = model.weights_of_shapes(compiled.WEIGHT_SHAPES)
    return MasterV1Agent(weights, rules, seed, correction=correction_of(model, rules))


def policy_agent(model: ModelFile, rules: Rules, seed: int | None) -> AfterstateAgent:
    network = logits.AfterstateLogits(model.weights_of_shapes(logits.WEIGHT_SHAPES), rules)
    return AfterstateAgent(network, rules, seed, correction=correction_of(model, rules))
