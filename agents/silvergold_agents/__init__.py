"""Players of Silver & Gold, and the arena that ranks them."""

from silvergold_agents.interface import Advice, Agent, Analyst, UntrainedRulesWarning
from silvergold_agents.registry import from_sb3, load, names, resolve

__all__ = ["Advice", "Agent", "Analyst", "UntrainedRulesWarning", "from_sb3", "load", "names", "resolve"]
