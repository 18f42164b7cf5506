"""Silver & Gold: the rules, the compiled engine and the environments."""

import gymnasium
import pettingzoo

from silvergold_env.actions import Placement, cell_name, cell_number, decode_action, encode_action
from silvergold_env.aec import SilverGoldEnv, env, parallel_env
from silvergold_env.batch import GameBatch
from silvergold_env.engine.layout import SEAT_TABLE, SHARED_TABLE, observation_planes, state_planes
from silvergold_env.engine.records import ACTIONS, STRIKE
from silvergold_env.game import Game
from silvergold_env.options import ForfeitWarning, observation_space, state_space
from silvergold_env.replay import Replay
from silvergold_env.rules import PRESETS, Rules
from silvergold_env.seeds import evaluation_seeds
from silvergold_env.single_agent import SilverGoldGymEnv
from silvergold_env.vector import SilverGoldVectorEnv
from silvergold_env.words import Objection

__version__ = "0.1.0"

__all__ = [
    "ACTIONS",
    "PRESETS",
    "SEAT_TABLE",
    "SHARED_TABLE",
    "STRIKE",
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

pettingzoo.register("aec", "silvergold/silver_gold-v0", entry_point="silvergold_env:env")
pettingzoo.register("parallel", "silvergold/silver_gold-v0", entry_point="silvergold_env:parallel_env")
gymnasium.register(
    "SilverGold-v0",
    entry_point="silvergold_env:SilverGoldGymEnv",
    vector_entry_point="silvergold_env:SilverGoldVectorEnv",
)
