"""The picture of a run's learning."""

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
    players, rules = config.evaluated_game
    scores.plot(*series("train/score"), color="0.6", linewidth=1, label="in training")
    for index, name in enumerate(config.evaluation.opponents):
        colour, marker = _STYLES[index % len(_STYLES)]
        style = {"color": colour, "marker": marker, "markersize": 3.5, "label": "against " + name.replace("$", r"\$")}
        steps, share, low, high, score = series(*(f"{key}/{name}" for key in ("share", "low", "high", "score")))
        shares.plot(steps, share, **style)
        shares.fill_between(steps, low, high, color=colour, alpha=0.18, linewidth=0)
        scores.plot(steps, score, **style)
    shares.axhline(1 / max(players, 2), color="0.4", linestyle=":", linewidth=1, label="an even match")
    shares.set(ylabel="share of wins, with 95% interval", ylim=(0, 1.02))
    scores.set(ylabel="mean final score")
    for axes in (shares, scores):
        axes.set_xlabel("steps")
        axes.xaxis.set_major_formatter(EngFormatter())
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        axes.legend(loc="lower right", frameon=False)
    game = f"{players} player{'s' * (players > 1)}, {rules.preset or 'custom'} rules"
    length = f"{rows[-1]['steps']:,} steps in {rows[-1]['seconds']:,.0f} s"
    figure.suptitle(f"{ALGORITHMS[config.algorithm].title}, {game}: {length}")
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    files.write_atomically(path, picture.getvalue())
