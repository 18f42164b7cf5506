"""The picture of what `speed.py` measured."""

from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from silvergold_training.benchmark.figures import STYLE

_OURS, _OTHER, _PEER = "#0072b2", "#e69f00", "#9aa0a6"


@matplotlib.rc_context(STYLE)
def draw(
    groups: dict[str, dict[str, tuple[float, np.ndarray]]], grown: dict[str, dict[int, float]], path: Path
) -> None:
    """A group has the bytes a move and the rates of our work, and then those of its peers."""
    figure = Figure(figsize=(11, 4.4))
    axes = figure.subplot_mosaic([[title, "growth"] for title in groups], height_ratios=[*map(len, groups.values())])
    for title, group in groups.items():
        names = [
            f"{name if index else 'Silver & Gold'}\n{size:,.0f} bytes a move"
            for index, (name, (size, _)) in enumerate(group.items())
        ]
        medians = [np.median(rates) for _, rates in group.values()]
        bars = axes[title].barh(names, medians, color=[_OURS, _PEER, _PEER])
        axes[title].bar_label(bars, [EngFormatter(places=1)(median) for median in medians], padding=4)
        axes[title].set(xticks=[], xlim=(0, 1.2 * max(medians)))
        axes[title].set_title(f"Moves a second: {title}", loc="left", fontsize=11)
        axes[title].tick_params(length=0, labelsize=8.5)
        axes[title].spines["bottom"].set_visible(False)
        axes[title].grid(visible=False)
        axes[title].invert_yaxis()
    growth = axes["growth"]
    for (label, rates), colour, marker in zip(grown.items(), (_OTHER, _OURS), "so", strict=True):
        growth.plot(list(rates), list(rates.values()), color=colour, marker=marker, label=label)
    growth.set(xscale="log", xlabel="games in the batch", ylim=(0, None))
    growth.set_title("Moves a second as a GameBatch grows", loc="left", fontsize=11)
    for axis in (growth.xaxis, growth.yaxis):
        axis.set_major_formatter(EngFormatter())
    growth.legend()
    figure.savefig(path, dpi=110)
