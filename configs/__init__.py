"""The shipped configs, installed as `silvergold_training.configs`."""
