"""Whether the chances that `analyse` gives come true, in each tenth of their range.

    python benchmarks/calibration.py ppo

Each deal gives one position, at a random move. The agent is asked about the move that is then made, and the game is
played to its end several times, with the real hands and the deck shuffled anew. Both seats are played by the agent
without its search, which would make the games a thousand times slower.
"""

from pathlib import Path

import numpy as np
import typer
from matplotlib.figure import Figure

import silvergold_agents
import silvergold_env as sg
from silvergold_agents import Agent, Analyst
from silvergold_agents.arena import mean_interval, play_games, shares
from silvergold_agents.players.master import MasterAgent
from silvergold_agents.registry import model_of

TENTHS = 10


def forecasts_and_results(analyst: Analyst, player: Agent, deals: int, endings: int) -> tuple[np.ndarray, np.ndarray]:
    rng, games = np.random.default_rng(0), [sg.Game(seed=seed) for seed in sg.evaluation_seeds(deals)]
    forecasts, movers, continued = [], [], []
    for game, actions in zip(games, play_games(games, [player] * 2).actions, strict=True):
        *before, move = actions[: rng.integers((actions >= 0).sum()) + 1]
        for action in before:
            game.play(action)
        forecasts.append(analyst.analyse(game.observe(game.to_move), np.arange(sg.ACTIONS) == move)[0].chance)
        movers.append(game.to_move)
        position = game.to_dict()
        for _ in range(endings):
            rng.shuffle(position["deck"])
            continued.append(sg.Game.from_dict(position))
            continued[-1].play(move)
    scores, going_on = np.array([game.scores() for game in continued]), [not game.is_over for game in continued]
    scores[going_on] = play_games([game for game in continued if not game.is_over], [player] * 2).scores
    return np.array(forecasts), shares(scores).reshape(deals, endings, 2).mean(axis=1)[np.arange(deals), movers]


def main(name: str, deals: int = 600, endings: int = 32, folder: Path = Path("docs/images")) -> None:
    analyst = silvergold_agents.load(name)
    assert isinstance(analyst, Analyst), f"{name} has no analyse"
    player = MasterAgent(model_of(name).weights, simulations=0) if isinstance(analyst, MasterAgent) else analyst
    forecasts, results = forecasts_and_results(analyst, player, deals, endings)
    tenths = [np.minimum(forecasts * TENTHS, TENTHS - 1).astype(int) == tenth for tenth in range(TENTHS)]
    said = np.array([forecasts[tenth].mean() for tenth in tenths])
    won, low, high = np.array([mean_interval(results[tenth]) for tenth in tenths]).T
    gap = 100 * np.abs(won - said).max()
    print(f"{name}: the largest gap is {gap:.1f} points; the smallest tenth has {min(map(sum, tenths))} positions")

    figure = Figure(figsize=(4.2, 4.2), dpi=120, layout="constrained")
    axes = figure.subplots()
    axes.fill_between([0, 1], [-0.05, 0.95], [0.05, 1.05], color="0.9", label="within 5 points")
    axes.errorbar(said, won, (won - low, high - won), fmt="o", markersize=4, color="#0072b2", label="each tenth, 95%")
    axes.set(title=f"{name}: largest gap {gap:.1f} points", xlim=(0, 1), ylim=(0, 1))
    axes.set(xlabel="chance given by analyse", ylabel="share of games then won")
    axes.legend(loc="upper left", frameon=False)
    figure.savefig(folder / f"calibration-{Path(name).stem}.png")


if __name__ == "__main__":
    typer.run(main)
