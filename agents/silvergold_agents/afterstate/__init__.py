"""The value network, which values the position after a move: its layers, its agents and their search."""
