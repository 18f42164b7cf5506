"""Exact play of solo games."""

from silvergold_agents.solver.values import TooManyStatesError, action_values

__all__ = ["TooManyStatesError", "action_values"]
