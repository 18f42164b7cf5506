"""A fair way to say which agent is stronger."""

from silvergold_agents.arena.games import AgentError, Played, play_deals, play_games
from silvergold_agents.arena.intervals import Estimate, mean_interval, share_interval
from silvergold_agents.arena.match import play_match
from silvergold_agents.arena.results import Match, Standing, Table, Timing
from silvergold_env.game.shares import shares

__all__ = [
    "AgentError",
    "Estimate",
    "Match",
    "Played",
    "Standing",
    "Table",
    "Timing",
    "mean_interval",
    "play_deals",
    "play_games",
    "play_match",
    "share_interval",
    "shares",
]
