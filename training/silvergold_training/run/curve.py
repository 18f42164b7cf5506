"""The pictures of a run's learning."""

import io
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from silvergold_env.io import files
from silvergold_training.algorithms import ALGORITHMS
from silvergold_training.config.config import Config

_STYLES = (("#0072b2", "o"), ("#d55e00", "s"), ("#009e73", "^"), ("#cc79a7", "D"))


def draw_curve(rows: Sequence[Mapping[str, float]], config: Config, path: files.PathLike) -> None:
    def series(*keys: str) -> np.ndarray:
        return (
            np.array([[row[key] for key in ("steps", *keys)] for row in rows if keys[0] in row])
            .reshape(-1, len(keys) + 1)
            .T
        )

    figure = Figure(figsize=(10, 3.8), dpi=120, layout="constrained")
    shares, scores = figure.subplots(1, 2, sharex=True)
    scores.plot(*series("train/score"), color="0.6", linewidth=1, label="in training")
    for index, name in enumerate(config.evaluation.opponents):
        colour, marker = _STYLES[index % len(_STYLES)]
        style = {"color": colour, "marker": marker, "markersize": 3.5, "label": "against " + name.replace("$", r"\$")}
        steps, share, low, high, score = series(*(f"{key}/{name}" for key in ("share", "low", "high", "score")))
        shares.plot(steps, share, **style)
        shares.fill_between(steps, low, high, color=colour, alpha=0.18, linewidth=0)
        scores.plot(steps, score, **style)
    shares.axhline(1 / max(config.players[0], 2), color="0.4", linestyle=":", linewidth=1, label="an even match")
    shares.set(ylabel="share of wins, with 95% interval", ylim=(0, 1.02))
    scores.set(ylabel="mean final score")
    _save(figure, config, f"{rows[-1]['steps']:,} steps in {rows[-1]['seconds']:,.0f} s", path)


def draw_ratings(rows: Sequence[Sequence[float]], anchor: str, config: Config, path: files.PathLike) -> None:
    """Each row has a snapshot's steps, its Elo, and the limits of that."""
    figure = Figure(figsize=(7, 3.8), dpi=120, layout="constrained")
    axes, (steps, elo, low, high), (colour, marker) = figure.subplots(), np.transpose(rows), _STYLES[0]
    axes.errorbar(
        steps, elo, [elo - low, high - elo], color=colour, marker=marker, markersize=3.5, capsize=2.5, label="snapshots"
    )
    axes.axhline(0, color="0.4", linestyle=":", linewidth=1, label=anchor.replace("$", r"\$"))
    axes.set(ylabel="Elo, with 95% interval")
    _save(figure, config, "Elo on tuning deals", path)


def _save(figure: Figure, config: Config, subject: str, path: files.PathLike) -> None:
    for axes in figure.axes:
        axes.set_xlabel("steps")
        axes.xaxis.set_major_formatter(EngFormatter())
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        axes.legend(loc="lower right", frameon=False)
    players, rules = config.evaluated_game
    game = f"{players} player{'s' * (players > 1)}, {rules.preset or 'custom'} rules"
    figure.suptitle(f"{ALGORITHMS[config.algorithm].title}, {game}: {subject}")
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    files.write_atomically(path, picture.getvalue())
