"""Hand-made features, computed from the observation."""
