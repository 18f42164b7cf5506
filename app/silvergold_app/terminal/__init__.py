"""Play, and step through saved games, in the terminal."""

__all__: list[str] = []
