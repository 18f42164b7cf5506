"""A config's one way: read the file, migrate it if it is a stored one, merge `--set`, validate, resolve names."""
