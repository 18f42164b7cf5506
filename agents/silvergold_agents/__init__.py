"""Players of Silver & Gold, and the arena that ranks them."""

import sys

from silvergold_agents.interface import Advice, Agent, Analyst, UntrainedRulesWarning
from silvergold_agents.pickled_names import MovedModules
from silvergold_agents.registry import ResolvedAgent, from_sb3, load, names, resolve

__all__ = [
    "Advice",
    "Agent",
    "Analyst",
    "ResolvedAgent",
    "UntrainedRulesWarning",
    "from_sb3",
    "load",
    "names",
    "resolve",
]

sys.meta_path.append(MovedModules())
