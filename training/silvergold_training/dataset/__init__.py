"""Recording an agent's games as a Minari dataset, for offline learning."""
