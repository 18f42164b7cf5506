"""What the value network's layers read."""
