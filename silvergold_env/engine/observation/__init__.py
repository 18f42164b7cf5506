"""The planes that a seat sees: their layout, writing them, and reading them back."""
