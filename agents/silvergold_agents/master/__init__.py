"""`master`: a learned value of the position after a move, and a search that uses it."""
