"""The agents that have no network of ours."""
