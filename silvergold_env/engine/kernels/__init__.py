"""The compiled entry points that Python calls."""
