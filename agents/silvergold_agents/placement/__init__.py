"""Kept for the Stable-Baselines3 zips of the first release, whose pickles name this package."""
