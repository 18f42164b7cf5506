"""Gumbel AlphaZero (Danihelka et al. 2022) by self-play."""
