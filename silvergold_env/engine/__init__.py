"""The rules, once, as Numba kernels over 64-bit boards and a flat game record. Nothing here is public."""
