"""Studying what was trained: Elo over a run's snapshots, and best responses."""
