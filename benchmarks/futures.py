"""Playing one position on many times, with the real hands and the deck shuffled anew."""

from collections.abc import Sequence

import numpy as np

import silvergold_env as sg
from silvergold_agents import Agent
from silvergold_agents.arena import play_games


def reshuffled(game: sg.Game, rng: np.random.Generator) -> sg.Game:
    """It changes the record itself, since `Game.from_dict` would take longer than the game."""
    copy = game.clone()
    rng.shuffle(copy._record["deck"][0, : copy.deck_size])
    return copy


def final_scores(games: Sequence[sg.Game], agents: Sequence[Agent], seating: Sequence[int]) -> np.ndarray:
    """(games, seats). Some of the games may be over already."""
    scores = np.array([game.scores() for game in games])
    if going_on := [row for row, game in enumerate(games) if not game.is_over]:
        scores[going_on] = play_games([games[row] for row in going_on], agents, [seating] * len(going_on)).scores
    return scores
