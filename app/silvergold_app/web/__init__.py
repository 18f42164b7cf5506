"""Play in the browser: a local server, and the page that it serves."""

__all__: list[str] = []
