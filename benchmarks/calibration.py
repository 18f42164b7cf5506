"""Whether the chances that `analyse` gives come true, in each tenth of their range.

    python benchmarks/calibration.py ppo

Each deal gives one position, at the later of two random moves, since early chances are all near a half. The agent is
asked about the move that is then made, and the game is played to its end several times, with the real hands and the
deck shuffled anew. Both seats are played by the agent without its search, which would be a thousand times slower.

With `--fit` it plays tuning deals, and prints the correction for `afterstate/calibration.py`.
"""

from pathlib import Path

import numpy as np
import typer
from matplotlib.figure import Figure
from scipy.optimize import least_squares

import silvergold_agents
import silvergold_env as sg
from silvergold_agents import Agent, Analyst
from silvergold_agents.afterstate.agent import AfterstateAgent
from silvergold_agents.afterstate.calibration import cards_against, scaled
from silvergold_agents.arena import mean_interval, play_games, shares
from silvergold_agents.registry import model_of
from silvergold_env.game.planning import rebuilt_records

TENTHS = 10
DEALS_AT_ONCE = 200


def trials(analyst: Analyst, player: Agent, games: list[sg.Game], endings: int, rng: np.random.Generator) -> np.ndarray:
    """For each game: the chance that was given, the share then won, and the cards in the opponent's hand."""
    forecasts, cards, movers, continued = [], [], [], []
    for game, actions in zip(games, play_games(games, [player] * 2).actions, strict=True):
        *before, move = actions[: rng.integers((actions >= 0).sum(), size=2).max() + 1]
        for action in before:
            game.play(action)
        observation = game.observe(game.to_move)
        forecasts.append(analyst.analyse(observation, np.arange(sg.ACTIONS) == move)[0].chance)
        cards.append(cards_against(rebuilt_records(observation[None], game.rules, 0)))
        movers.append(game.to_move)
        for _ in range(endings):
            continued.append(copy := game.clone())
            rng.shuffle(copy._record["deck"][0, : copy.deck_size])  # `Game.from_dict` would take longer than the game
            copy.play(move)
    scores = np.array([game.scores() for game in continued])
    if going_on := [row for row, game in enumerate(continued) if not game.is_over]:
        scores[going_on] = play_games([continued[row] for row in going_on], [player], [(0, 0)] * len(going_on)).scores
    results = shares(scores).reshape(len(games), endings, 2).mean(axis=1)[np.arange(len(games)), movers]
    return np.array([forecasts, results, cards])


def draw(name: str, forecasts: np.ndarray, results: np.ndarray, path: Path) -> None:
    tenths = [np.minimum(forecasts * TENTHS, TENTHS - 1).astype(int) == tenth for tenth in range(TENTHS)]
    said = np.array([forecasts[tenth].mean() for tenth in tenths])
    won, low, high = np.array([mean_interval(results[tenth], (0, 1)) for tenth in tenths]).T
    gap = 100 * np.abs(won - said).max()
    print(f"{name}: the largest gap is {gap:.1f} points; the smallest tenth has {min(map(sum, tenths))} positions")
    print("won minus given, by tenth:", np.round(100 * (won - said), 1))

    figure = Figure(figsize=(4.2, 3), dpi=120, layout="constrained")
    axes = figure.subplots()
    axes.axhspan(-2, 2, color="0.9", label="within 2 points")
    errors = 100 * np.array([won - low, high - won])
    axes.errorbar(said, 100 * (won - said), errors, fmt="o", markersize=4, color="#0072b2", label="each tenth, 95%")
    axes.set(title=f"{name}: largest gap {gap:.1f} points", xlim=(0, 1), ylim=(-6, 6))
    axes.set(xlabel="chance given by analyse", ylabel="share won minus chance, in points")
    axes.legend(loc="upper center", ncols=2, frameon=False)
    figure.savefig(path)


def main(
    name: str,
    deals: int = 6000,
    endings: int = 10,
    rules: str = "standard",
    fit: bool = False,
    folder: Path = Path("docs/images"),
) -> None:
    analyst = silvergold_agents.load(name, rules=rules)
    assert isinstance(analyst, Analyst), f"{name} has no analyse"
    player = getattr(analyst, "without_search", analyst)
    if fit and isinstance(player, AfterstateAgent):
        player._correction = None
    seeds = sg.evaluation_seeds(deals, purpose="tuning" if fit else "report")
    games, rng = [sg.Game(2, rules, seed) for seed in seeds], np.random.default_rng(0)
    parts = (games[first : first + DEALS_AT_ONCE] for first in range(0, deals, DEALS_AT_ONCE))
    forecasts, results, cards = np.hstack([trials(analyst, player, part, endings, rng) for part in parts])
    if fit:
        slope, per_card = least_squares(lambda x: scaled(forecasts, x[0], x[1] * cards) - results, (1, 0)).x
        print(f"{100 * np.mean(forecasts - results):+.1f} points off: slope {slope:.2f}, {per_card:+.3f} for each card")
        print(f"The model's digest is {model_of(name).digest}.")
    else:
        draw(name, forecasts, results, folder / f"calibration-{Path(name).stem}.png")


if __name__ == "__main__":
    typer.run(main)
