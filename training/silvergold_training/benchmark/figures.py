"""The report's figures. Algorithms differ in marker as well as in colour."""

import functools
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator

from silvergold_agents.arena import Estimate
from silvergold_training.benchmark.results import Results, limits_of
from silvergold_training.benchmark.statistics import bootstrap, mean_over_seeds, profile
from silvergold_training.benchmark.tasks import Task

STYLE: Any = {
    "text.parse_math": False,  # labels are users' text
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.25,
    "figure.constrained_layout.use": True,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # many journals refuse the default Type 3 fonts
}
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "os^DvP"
_DASHES = ((1, 2), (5, 2), (6, 2, 1, 2), (10, 3), (6, 2, 1, 2, 1, 2))
_COLUMNS = 4
_INCHES_A_LETTER = 0.075


class Drawing(NamedTuple):
    name: str
    figure: Figure


def _scale(results: Results) -> str:
    tops = {"optimum" if task.exact else "heuristic" for task in results.config.tasks}
    return f"result (random 0, {tops.pop()} 1)" if len(tops) == 1 else "result"


def _figure(width: float, height: float, legend_entries: int) -> Figure:
    return Figure(figsize=(max(width, 6), height + 0.3 * math.ceil(legend_entries / _COLUMNS)))


def _style(results: Results, label: str) -> dict[str, Any]:
    index = results.labels.index(label)
    return {"color": _COLOURS[index % len(_COLOURS)], "marker": _MARKERS[index % len(_MARKERS)], "markersize": 4}


def _legend(figure: Figure, results: Results, labels: Sequence[str], levels: Sequence[Line2D] = ()) -> None:
    lines = [*(Line2D([], [], **_style(results, label)) for label in labels), *levels]
    headings = [*map(results.heading, labels), *(str(level.get_label()) for level in levels)]
    fitting = int(figure.get_figwidth() / (0.7 + _INCHES_A_LETTER * max(map(len, headings))))
    rows = math.ceil(len(lines) / max(fitting, 1))
    figure.legend(lines, headings, loc="outside lower center", ncols=math.ceil(len(lines) / rows), handlelength=2.6)


def _levels(results: Results, task: Task) -> dict[str, float]:
    """What the curves of a task are held against: the top of its scale, and any shipped agents."""
    return {"optimum" if task.exact else "heuristic-v0": 1.0, **results.agents.get(task.name, {})}


def _band(axes: Axes, along: np.ndarray, estimates: Any, style: Mapping[str, Any], **line: Any) -> None:
    value, low, high = estimates
    axes.plot(along, value, **style, **line)
    axes.fill_between(along, low, high, color=style["color"], alpha=0.18, linewidth=0)


def _curves(results: Results, clock: Literal["steps", "seconds"]) -> Figure:
    tasks = results.config.tasks
    rows = math.ceil(len(tasks) / _COLUMNS)
    columns = math.ceil(len(tasks) / rows)
    names = dict.fromkeys(name for task in tasks for name in _levels(results, task))
    dashes, levels = dict(zip(names, itertools.cycle(_DASHES))), {}
    figure = _figure(3.3 * columns, 3 * rows, len(results.labels) + len(names))
    for place, task in enumerate(tasks):
        axes = figure.add_subplot(rows, columns, place + 1, sharey=figure.axes[0] if place else None)
        for label in results.labels:
            if runs := results.cell(label, task.name):
                curves = [np.array([[at[clock], at["result"]] for at in run.curve]).T for run in runs]
                # Seeds reach their points at different times, so the n-th points are averaged on both axes.
                shared = np.linspace(0, 1, max(curve.shape[1] for curve in curves))
                along, values = (
                    np.array([np.interp(shared, np.linspace(0, 1, curve.shape[1]), curve[row]) for curve in curves])
                    for row in range(2)
                )
                means = np.array([mean_over_seeds(column, limits_of(runs, "curve")) for column in values.T]).T
                _band(axes, along.mean(axis=0), means, _style(results, label))
        for name, level in _levels(results, task).items():
            levels[name] = axes.axhline(level, color="0.3", dashes=dashes[name], linewidth=0.9, label=name, zorder=1)
        axes.set(title=task.name, xlabel=clock, ylabel="" if place % columns else _scale(results))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.xaxis.set_major_locator(MaxNLocator(5))
    _legend(figure, results, results.labels, list(levels.values()))
    return figure


def _regrets(results: Results) -> Figure:
    tasks = [task.name for task in results.config.tasks if task.exact]
    figure = _figure(3.3 * len(tasks), 3, len(results.labels))
    for task, axes in zip(tasks, figure.subplots(1, len(tasks), sharey=True, squeeze=False)[0], strict=True):
        for label in results.labels:
            if runs := results.cell(label, task):
                by_move = itertools.zip_longest(*(run.regret_by_move for run in runs), fillvalue=0)
                means = [mean_over_seeds(seeds, (0, limits_of(runs, "regret")[1])) for seeds in by_move]
                _band(axes, np.arange(len(means)) + 1, np.transpose(means), _style(results, label))
        axes.set(title=task, xlabel="move")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.axes[0].set_ylabel("regret (points)")
    _legend(figure, results, results.labels)
    return figure


def _test_sets(results: Results) -> Figure:
    pairs = [(task.name, name) for task in results.config.tasks for name in task.other_tests]
    figure = _figure(1.7 * len(pairs), 3.4, len(results.labels))
    axes = figure.add_subplot()
    for (place, (task, name)), (index, label) in itertools.product(enumerate(pairs), enumerate(results.labels)):
        if runs := results.cell(label, task):
            along, style = place + 0.7 * ((index + 0.5) / len(results.labels) - 0.5), _style(results, label)
            main = mean_over_seeds([run.result or 0 for run in runs], limits_of(runs, "result"))
            other = mean_over_seeds([run.test_sets[name] for run in runs], limits_of(runs, f"test set {name}"))
            for shift, (value, low, high), face in ((-0.03, other, "white"), (0.03, main, style["color"])):
                axes.vlines(along + shift, low, high, color=style["color"], linewidth=1)
                axes.plot(along + shift, value, **{**style, "markersize": 6}, markerfacecolor=face)
    axes.set_xticks(range(len(pairs)), [f"{task}\nhollow: {name}" for task, name in pairs])
    axes.set(ylabel=_scale(results), xlim=(-0.5, len(pairs) - 0.5))
    _legend(figure, results, results.labels)
    return figure


def _metrics(results: Results) -> Figure:
    tasks, names = results.config.tasks, results.metric_names
    labels = list(dict.fromkeys(run.algorithm for run in results.runs if run.metrics))
    figure = _figure(3.3 * len(tasks), 2.2 * len(names) + 0.5, len(labels))
    grid = figure.subplots(len(names), len(tasks), sharex="col", squeeze=False)
    for (row, column), axes in np.ndenumerate(grid):
        for label in labels:
            for run in results.cell(label, tasks[column].name):
                if points := run.metrics.get(names[row]):
                    steps, values = np.array([[at["steps"], at["value"]] for at in points], float).T
                    axes.plot(steps, values, **_style(results, label), markevery=8, linewidth=1, alpha=0.8)
        axes.set(title="" if row else tasks[column].name, ylabel="" if column else names[row])
        axes.set(xlabel="steps" if row == len(names) - 1 else "")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.xaxis.set_major_locator(MaxNLocator(5))
    _legend(figure, results, labels)
    return figure


def _intervals(rows: Sequence[tuple[str, Estimate, Mapping[str, Any]]], meaning: str, level: float) -> Figure:
    width = max(6.5, 4 + _INCHES_A_LETTER * max(len(name) for name, *_ in rows))
    figure = Figure(figsize=(width, 0.9 + 0.36 * len(rows)))
    axes = figure.add_subplot()
    for place, (_, (value, low, high), style) in enumerate(rows):
        axes.hlines(place, low, high, color=style["color"], linewidth=8, alpha=0.35)
        axes.plot(value, place, **{**style, "markersize": 6})
    axes.axvline(level, color="0.4", linestyle=":", linewidth=1)
    axes.set_yticks(range(len(rows)), [name for name, *_ in rows])
    axes.set(xlabel=meaning, ylim=(len(rows) - 0.4, -0.6))
    return figure


def _profiles(results: Results, pooled: Mapping[str, np.ndarray]) -> Figure:
    every = np.concatenate([[0, 1], *(runs.ravel() for runs in pooled.values())])
    thresholds = np.linspace(every.min() - 0.05, every.max() + 0.05, 241)
    figure = _figure(6.5, 3.4, len(pooled))
    axes = figure.add_subplot()
    for label, runs in pooled.items():
        fractions = bootstrap(functools.partial(profile, thresholds=thresholds), runs)
        _band(axes, thresholds, fractions, _style(results, label), markevery=(5 * results.labels.index(label) % 20, 20))
    axes.set(xlabel=_scale(results), ylabel="fraction of runs above it", ylim=(-0.03, 1.03))
    _legend(figure, results, list(pooled))
    return figure


def _interquartile_means(results: Results) -> Figure:
    means = results.interquartile_means()
    rows = [(results.heading(label), mean, _style(results, label)) for label, mean in means.items()]
    return _intervals(rows, f"interquartile mean of the {_scale(results)}", 1)


def _improvements(results: Results) -> Figure:
    rows = [
        (" over ".join(map(results.heading, pair)), chance, _style(results, pair[0]))
        for pair, chance in results.improvements().items()
    ]
    figure = _intervals(rows, "probability of improvement", 0.5)
    figure.axes[0].set_xlim(-0.03, 1.03)
    return figure


CAPTIONS = {
    "curves-by-steps": "Learning curves by steps: the mean over seeds, on tuning deals.",
    "curves-by-seconds": "The same curves by seconds of training on one thread.",
    "interquartile-mean": "The interquartile mean: the mean of the middle half of an algorithm's runs.",
    "profiles": "Performance profiles: the fraction of an algorithm's runs above each result.",
    "improvement": "The probability that a run of one algorithm beats a run of another, on a task picked at random.",
    "regret": "Where in a game the points are lost: the mean regret of each move.",
    "test-sets": "The result on each task's main test (filled) and on its further test sets (hollow).",
    "metrics": "What the algorithms logged, with a line for each seed.",
}


def drawings(results: Results) -> Iterator[Drawing]:
    """Draw and save these inside `matplotlib.rc_context(STYLE)`. `CAPTIONS` has their names."""
    if any(run.curve for run in results.runs):
        yield Drawing("curves-by-steps", _curves(results, "steps"))
        yield Drawing("curves-by-seconds", _curves(results, "seconds"))
    if pooled := results.pooled():
        yield Drawing("interquartile-mean", _interquartile_means(results))
        yield Drawing("profiles", _profiles(results, pooled))
    if len(pooled) > 1:
        yield Drawing("improvement", _improvements(results))
    if any(run.regret_by_move for run in results.runs):
        yield Drawing("regret", _regrets(results))
    if any(run.test_sets for run in results.runs):
        yield Drawing("test-sets", _test_sets(results))
    if results.metric_names:
        yield Drawing("metrics", _metrics(results))
