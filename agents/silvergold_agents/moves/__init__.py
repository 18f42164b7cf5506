"""A turn's moves as lists, and the heuristic's values of them."""
