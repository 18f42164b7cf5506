"""What `kinds.py` needs of this family without torch."""

import numpy as np

from silvergold_agents.afterstate.agent import AfterstateAgent
from silvergold_agents.afterstate.calibration import correction_of
from silvergold_agents.afterstate.compiled import TEMPERATURE, CompiledNetwork, utility_weights
from silvergold_agents.afterstate.inputs import afterstate_v1, n_tuple_v0
from silvergold_agents.afterstate.inputs.versions import AFTERSTATE_V1, N_TUPLE
from silvergold_agents.afterstate.layers import POINTS_SCALE
from silvergold_agents.afterstate.master import MOST_MOVES, MasterAgent
from silvergold_agents.interface import require_cpu
from silvergold_agents.kinds import FeatureRecord, Settings
from silvergold_agents.model_file import ModelFile
from silvergold_agents.outcomes import CHANCE, MARGIN
from silvergold_env.engine.jit.simd_floats import WIDTH
from silvergold_env.game.rules import Rules

REWARDS = (1.0, 1.0, 0.0)  # a critic's first weights for the outcome, the points to come and the margin
_INPUTS = {"n-tuple": N_TUPLE, "afterstate": AFTERSTATE_V1, "afterstate-policy": AFTERSTATE_V1}


def record(settings: Settings) -> FeatureRecord:
    return afterstate_v1.RECORD


def n_tuple_record(settings: Settings) -> FeatureRecord:
    return n_tuple_v0.RECORD


def compiled_network(model: ModelFile, rules: Rules) -> CompiledNetwork:
    inputs = _INPUTS[model.kind]
    policy = {} if model.kind == "afterstate" else {"preference": (WIDTH,), "rewards": (len(REWARDS),)}
    return CompiledNetwork(inputs, model.weights_of_shapes({**inputs.weight_shapes, **policy}), rules)


def agent(model: ModelFile, rules: Rules, seed: int | None) -> AfterstateAgent:
    return AfterstateAgent(compiled_network(model, rules), seed, correction=correction_of(model, rules))


def master_agent(model: ModelFile, rules: Rules, seed: int | None) -> MasterAgent:
    return MasterAgent(compiled_network(model, rules), seed, correction=correction_of(model, rules))


def searching_agent(
    model: ModelFile, players: int, rules: Rules, seed: int | None, device: str, simulations: int
) -> MasterAgent:
    """Its budget is so many simulations for each of the moves that it may race."""
    require_cpu(device, "it plays without torch")
    return MasterAgent(compiled_network(model, rules), seed, simulations * MOST_MOVES, correction_of(model, rules))


def with_policy(model: ModelFile) -> dict[str, np.ndarray]:
    """A model's weights. If it has only values, it gets a policy that prefers the same moves.

    The tables of `master-v0` are the first rows of `master-v1`'s, so with zeros added it gives the same values.
    """
    weights = dict(model.weights)
    if np.any(weights.get("rewards", 0)):
        return weights
    for name, (rows, *others) in _INPUTS[model.kind].weight_shapes.items():
        weights[name] = np.concatenate([weights[name], np.zeros((rows - len(weights[name]), *others), np.float32)])
    per_chance, per_point = utility_weights(2)
    slope = per_chance / 4 * weights["output"][CHANCE] + per_point * POINTS_SCALE * weights["output"][MARGIN]
    return weights | {"preference": slope / TEMPERATURE, "rewards": np.array(REWARDS)}
