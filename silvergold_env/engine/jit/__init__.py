"""Compiling, caching, SIMD and threads: all that knows Numba's internals."""
