"""Write an agent, and rank it against ours.

    python training/own_agent.py

In this folder it already has a name, `own_agent:Snug`, for `opponent=`, `silvergold arena` and
`silvergold play`. For a short name that works everywhere, list it in your package's pyproject.toml and install that:

    [project.entry-points."silvergold.agents"]
    snug = "own_agent:Snug"
"""

import numpy as np
import typer

import silvergold_env as sg
from silvergold_agents.arena import play_match

FREE_LAND = [plane.name for plane in sg.observation_planes(players=1)].index("seat_0/free")


def edges(land: np.ndarray) -> int:
    """The length of the border of some cells, which is short if they lie in one round piece."""
    padded = np.pad(land, 1)
    return int(np.abs(np.diff(padded, axis=0)).sum() + np.abs(np.diff(padded, axis=1)).sum())


class Snug:
    """Places the card that leaves the free land with the shortest border."""

    def __init__(self, players: int, rules: sg.Rules, seed: int) -> None:
        self.rules = rules
        self.rng = np.random.default_rng(seed)  # all chance comes from the seed, so that a match repeats

    def act(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """One action for each game. Games come in any order, so keep no memory of them."""
        return np.array([self.choose(planes, mask) for planes, mask in zip(observations, masks, strict=True)])

    def choose(self, planes: np.ndarray, mask: np.ndarray) -> int:
        game = sg.Game.from_observation(planes, self.rules)  # we are its seat 0, and its hidden cards are a guess

        def border_after(action: int) -> int:
            free = planes[FREE_LAND].copy()
            free.flat[game.cells(action)] = 0
            return edges(free)

        return min(self.rng.permutation(mask.nonzero()[0]), key=border_after)


def main(games: int = 100) -> None:
    match = play_match([Snug, "greedy", "heuristic"], games)
    for agent in match.agents:
        print(f"{agent.name:<12} share {agent.share:.2f} [{agent.low:.2f}, {agent.high:.2f}], Elo {agent.elo:+.0f}")


if __name__ == "__main__":
    typer.run(main)
