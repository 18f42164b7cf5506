"""The game as Python objects: its rules, one game, a batch of games, and a replay."""
