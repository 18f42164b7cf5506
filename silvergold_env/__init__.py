"""Silver & Gold: the rules, the compiled engine and the environments."""

import gymnasium
import pettingzoo

from silvergold_env.engine.observation.v0 import SEAT_TABLE, SHARED_TABLE
from silvergold_env.engine.observation.versions import LAYOUTS as _LAYOUTS
from silvergold_env.engine.state import ACTIONS, STRIKE
from silvergold_env.envs.aec import SilverGoldEnv, env, parallel_env
from silvergold_env.envs.single_agent import SilverGoldGymEnv
from silvergold_env.envs.vector import SilverGoldVectorEnv
from silvergold_env.game.actions import Placement, cell_name, cell_number, decode_action, encode_action
from silvergold_env.game.afterstates import Afterstates, afterstates
from silvergold_env.game.batch import GameBatch
from silvergold_env.game.game import Game
from silvergold_env.game.options import ForfeitWarning, observation_planes, observation_space, state_planes, state_space
from silvergold_env.game.replay import Replay
from silvergold_env.game.rules import PRESETS, Rules
from silvergold_env.game.seeds import evaluation_seeds
from silvergold_env.game.symmetries import SYMMETRIES, Symmetry
from silvergold_env.game.words import Objection

__version__ = "0.1.0"

__all__ = [
    "ACTIONS",
    "PRESETS",
    "SEAT_TABLE",
    "SHARED_TABLE",
    "STRIKE",
    "SYMMETRIES",
    "Afterstates",
    "ForfeitWarning",
    "Game",
    "GameBatch",
    "Objection",
    "Placement",
    "Replay",
    "Rules",
    "SilverGoldEnv",
    "SilverGoldGymEnv",
    "SilverGoldVectorEnv",
    "Symmetry",
    "afterstates",
    "cell_name",
    "cell_number",
    "decode_action",
    "encode_action",
    "env",
    "evaluation_seeds",
    "observation_planes",
    "observation_space",
    "parallel_env",
    "state_planes",
    "state_space",
]

for _version in range(len(_LAYOUTS)):
    _options = {"version": _version}
    pettingzoo.register("aec", f"silvergold/silver_gold-v{_version}", "silvergold_env:env", kwargs=_options)
    pettingzoo.register(
        "parallel", f"silvergold/silver_gold-v{_version}", "silvergold_env:parallel_env", kwargs=_options
    )
    gymnasium.register(
        f"SilverGold-v{_version}",
        entry_point="silvergold_env:SilverGoldGymEnv",
        vector_entry_point="silvergold_env:SilverGoldVectorEnv",
        kwargs=_options,
    )
