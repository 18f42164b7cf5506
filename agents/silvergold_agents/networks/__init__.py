"""What all networks share, ours and users'. `silvergold_agents.network` offers the public ones."""
