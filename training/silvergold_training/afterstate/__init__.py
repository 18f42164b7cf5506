"""Temporal-difference learning of `master`'s value network. `training/train_master.py` runs it."""
