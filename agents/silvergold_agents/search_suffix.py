"""`NAME+search`: reading the suffix, and checking that the model can search."""

import dataclasses
import re

from silvergold_agents.kinds import KINDS
from silvergold_agents.model_file import MODEL_NAME, ModelFile, Objective
from silvergold_agents.shipped_digests import PPO_V0
from silvergold_env.io import fields, files

SIMULATIONS = 256
_MOST_SIMULATIONS = 100_000
_SHIPPED = {PPO_V0: Objective(0.02, 1.0)}  # whose file is older than the record


def split_search(name: str) -> tuple[str, int]:
    """The name without its suffix, and the simulations for each move, which are 0 if it has none."""
    found = re.fullmatch(r"(.+)\+search(?::(.*))?", name.strip(), re.IGNORECASE)
    if found is None or files.expanded(name).exists():
        return name, 0
    given = SIMULATIONS if found[2] is None else found[2]
    return found[1], fields.whole_number(given, "the simulations of +search", 2, _MOST_SIMULATIONS)


def searchable(model: object, name: object) -> ModelFile:
    """The model, with its objective if its search needs that."""
    if not isinstance(model, ModelFile) or KINDS[model.kind].searching_agent is None:
        raise ValueError(f"+search needs a run or a model file with a policy and a value, and {name} is none")
    if not KINDS[model.kind].search_needs_objective:
        return model
    if objective := model.objective or _SHIPPED.get(model.digest) or _objective_of_run(model.name):
        return dataclasses.replace(model, objective=objective)
    raise ValueError(
        f"+search must know what the value of {name} predicts. Train it with reward.score and reward.outcome, "
        "or name its objective in save_model"
    )


def _objective_of_run(location: str) -> Objective | None:
    """The first release kept the reward only in the run's config."""
    path = files.expanded(location)
    config = (path.parent if path.name == MODEL_NAME else path) / "config.yaml"
    match files.read_yaml(config) if config.is_file() else None:
        case {"reward": {"score": score, "outcome": outcome, "function": None}, "ppo": {"gamma": gamma}}:
            return Objective.read({"score": score, "outcome": outcome, "gamma": gamma})
    return None
