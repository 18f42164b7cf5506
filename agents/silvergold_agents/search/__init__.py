"""What the agents that search are made of."""
