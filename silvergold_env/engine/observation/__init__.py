"""The planes that a seat sees. Each version is one file, and `versions.py` lists them."""
