"""Policies for stock Stable-Baselines3."""
