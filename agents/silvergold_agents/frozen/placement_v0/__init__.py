"""The placement network, which scores a move by hand-made features of what it changes: `ppo-v0`."""
