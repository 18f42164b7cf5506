"""Players of Silver & Gold, and the arena that ranks them."""

from silvergold_agents.interface import Advice, Agent, Analyst
from silvergold_agents.loading import load, names

__all__ = ["Advice", "Agent", "Analyst", "load", "names"]
