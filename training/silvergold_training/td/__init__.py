"""Temporal-difference learning of afterstates (Sutton 1988; Tesauro 1995) by self-play."""
