"""The curves of `learning.py`, by steps and by seconds."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullFormatter

COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#777777")


def draw(curves: dict[str, list[list[dict[str, Any]]]], path: Path) -> None:
    """A line for each seed of each learner."""
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    by_steps, by_seconds = figure.subplots(1, 2, sharey=True)
    for axes, key in ((by_steps, "steps"), (by_seconds, "seconds")):
        for colour, (label, seeds) in zip(COLOURS, curves.items(), strict=False):
            for seed, curve in enumerate(seeds):
                places, shares = zip(*((at[key], at["share"]) for at in curve if at["steps"]), strict=True)
                axes.plot(places, shares, color=colour, linewidth=1.4, alpha=0.85, label=None if seed else label)
        axes.axhline(0.5, color="black", linewidth=0.7, linestyle=":")
        axes.set(xlabel=key, ylim=(0, 0.8))
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    by_steps.set(xscale="log", ylabel="share against heuristic-v0")
    by_steps.xaxis.set(major_formatter=EngFormatter(), minor_formatter=NullFormatter())
    by_seconds.set_xlim(left=0)
    figure.legend(*by_steps.get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(path, dpi=110)
