"""What every trainer shares: its config, games, folder, evaluation and progress."""
