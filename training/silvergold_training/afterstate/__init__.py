"""Temporal-difference learning of `master`'s value network. `tools/train_master.py` runs it."""
