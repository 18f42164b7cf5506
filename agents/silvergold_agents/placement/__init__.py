"""The placement network's inputs, and its forward pass without torch. `silvergold_agents.network` trains it."""
