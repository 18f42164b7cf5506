"""The `silvergold` command, and play in the terminal and the browser."""

__all__: list[str] = []
