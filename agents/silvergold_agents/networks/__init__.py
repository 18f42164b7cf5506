"""The networks. `silvergold_agents.network` offers the public ones."""
