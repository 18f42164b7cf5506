"""`master-v0`: the value network on the features `afterstate-v0`, and its search."""
