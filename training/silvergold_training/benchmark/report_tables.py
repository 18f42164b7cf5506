"""The results as tables of text: CSV, Markdown and LaTeX."""

import csv
import io
import itertools
import math
import re
from collections.abc import Sequence

from silvergold_agents.arena import Estimate
from silvergold_training.benchmark import statistics
from silvergold_training.benchmark.job import FAILED, SKIPPED
from silvergold_training.benchmark.results import Results, limits_of

Rows = Sequence[Sequence[str]]

_COLUMNS = (
    *("algorithm", "task", "seed", "status", "result", "margin", "share", "steps", "seconds", "message"),
    *("scale", "purpose", "regret", "simulated_steps", "features", "model"),
)
_WITH_INTERVAL = ("result", "regret")
_COUNTS = ("seconds", "steps", "simulated_steps")
_FIGURE = re.compile(r"-?\d+\.\d+")
_LATEX = {letter: f"\\{letter}" for letter in "&%$#_{}"} | {
    letter: f"\\text{name}{{}}"
    for letter, name in zip(
        "\\~^<>|", ("backslash", "asciitilde", "asciicircum", "less", "greater", "bar"), strict=True
    )
}


def _shown(estimate: Estimate) -> str:
    value, low, high = (f"{figure:z.2f}" for figure in estimate)
    return value if math.isnan(estimate.low) else f"{value} [{low}, {high}]"


def _cell(results: Results, label: str, task: str, figure: str) -> str:
    runs, failed = results.cell(label, task), len(results.cell(label, task, FAILED))
    if not runs:
        return FAILED if failed else SKIPPED if results.cell(label, task, SKIPPED) else "not run"
    mean = statistics.mean_over_seeds([getattr(run, figure) for run in runs], limits_of(runs, figure))
    text = _shown(mean) if figure in _WITH_INTERVAL else format(mean.value, ",.0f" if figure in _COUNTS else ".2f")
    return f"{text} ({failed} failed)" if failed else text


def by_task(results: Results, figure: str) -> list[list[str]]:
    """A heading, then a row for each algorithm with its mean over the seeds on each task."""
    tasks = [task.name for task in results.config.tasks if task.exact or figure != "regret"]
    rows = [
        [results.heading(label), *(_cell(results, label, task, figure) for task in tasks)] for label in results.labels
    ]
    return [["algorithm", *tasks], *rows]


def by_test_set(results: Results) -> list[list[str]]:
    """A heading, then for each algorithm and further test set: the result there, on the main test, and their gap."""
    rows = [["algorithm", "task", "test set", "result there", "on the main test", "gap"]]
    for label, task in itertools.product(results.labels, results.config.tasks):
        if runs := results.cell(label, task.name):
            for name in task.other_tests:
                columns = zip(*((run.test_sets[name], run.result, run.gap(name)) for run in runs), strict=True)
                there, main = limits_of(runs, f"test set {name}"), limits_of(runs, "result")
                limits = there, main, (there[0] - main[1], there[1] - main[0])
                figures = map(_shown, map(statistics.mean_over_seeds, columns, limits))
                rows.append([results.heading(label), task.name, name, *figures])
    return rows


def summary(results: Results) -> Rows:
    heading, *rows = by_task(results, "result")
    pooled = {"IQM": results.interquartile_means(), "rliable's IQM": results.rliable_interquartile_means()}
    for label, row in zip(results.labels, rows, strict=True):
        row += [_shown(means[label]) if label in means else "incomplete" for means in pooled.values()]
    return [[*heading, *pooled], *rows]


def improvements(results: Results) -> Rows:
    rows = [[*map(results.heading, pair), _shown(chance)] for pair, chance in results.improvements().items()]
    return [["algorithm", "over", "probability"], *rows]


def notes(results: Results) -> list[str]:
    """What a reader must know before comparing these figures with any others."""
    config, lines = results.config, []
    seeds = len(config.seeds)
    if seeds < statistics.LEAST_SEEDS:
        lines.append(f"Too few seeds for intervals: there {'is 1' if seeds == 1 else f'are {seeds}'}, and they need 3.")
    elif seeds < 10:
        lines.append(f"With {seeds} seeds, the intervals of rliable's IQM, profiles and improvements are too narrow.")
    if config.scale != 1:
        lines.append(f"Budgets are scaled by {config.scale:g}, so these are not the tasks' standard results.")
    if config.purpose != "report":
        lines.append("Final models were measured on tuning deals: use these figures to choose, and do not report them.")
    if exact := [task.name for task in config.tasks if task.exact]:
        lines.append(f"On {', '.join(exact)}, the result 1 is perfect play and not the heuristic.")
    lines += [f"The best of the sweep over {name} is: {best}." for name, best in results.best_of_sweeps().items()]
    if results.agents:
        lines.append("The published runs' seconds are those of another machine, which report.html names.")
    for label in results.labels:
        if planned := [run for run in results.runs if run.algorithm == label and run.simulated_steps]:
            each = sum(run.simulated_steps for run in planned) / max(sum(run.steps or 0 for run in planned), 1)
            lines.append(f"For each real step, {label} also made {each:.1f} simulated ones, which no budget counts.")
    if left_out := [task.name for task in config.tasks if task.name not in results.common_tasks]:
        lines.append(f"Left out of the pooled figures, because an algorithm skipped it: {', '.join(left_out)}.")
    if results.failed:
        lines.append(f"{len(results.failed)} of {len(results.runs)} runs failed.")
        lines[-1] += " Pooled figures need every run, and a task's interval needs 3."
    if len({str(run.versions) for run in results.runs if run.versions}) > 1:
        lines.append("The runs were made with different versions of the libraries; record.json lists them.")
    return lines


def as_markdown(rows: Rows) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(re.sub(r"([\\|*_`<>&$~]|\](?=\())", r"\\\1", cell) for cell in cells) + " |\n"

    return line(rows[0]) + "|---" * len(rows[0]) + "|\n" + "".join(map(line, rows[1:]))


def _highest_in_bold(column: Sequence[str]) -> list[str]:
    """Figures that are shown alike are all bold. A cell such as `skipped` has no figure."""
    figures = [float(found[0]) if (found := _FIGURE.match(cell)) else -math.inf for cell in column]
    return [
        _FIGURE.sub(r"\\textbf{\g<0>}", cell, count=1) if figure == max(figures) else cell
        for cell, figure in zip(column, figures, strict=True)
    ]


def as_latex(rows: Rows) -> str:
    """A `tabular` for the booktabs package, with each column's highest figure in bold."""
    escape = str.maketrans(_LATEX)
    names, *escaped = ([cell.translate(escape) for cell in row] for row in rows)
    labels, *columns = zip(*escaped, strict=True)
    cells = [names, *zip(labels, *map(_highest_in_bold, columns), strict=True)]
    heading, *body = (" & ".join(f"{{{cell}}}" for cell in row) + r" \\" for row in cells)
    begin = f"\\begin{{tabular}}{{l{'c' * (len(rows[0]) - 1)}}}"
    return "\n".join([begin, r"\toprule", heading, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""])


def as_csv(results: Results) -> str:
    def written(value: object) -> object:
        if isinstance(value, str):
            return f"'{value}" if value.startswith(tuple("=+-@\t\r")) else value  # a spreadsheet would run it
        return f"{value:.6g}" if isinstance(value, float) else value

    text, names = io.StringIO(), results.metric_names
    table = csv.writer(text, lineterminator="\n")
    test_sets = list(dict.fromkeys(name for task in results.config.tasks for name in task.other_tests))
    named = [*(f"result on {name}" for name in test_sets), *(f"last {name}" for name in names)]
    table.writerow([*_COLUMNS, *named])
    for run in results.runs:
        row = [*map((vars(results.config) | vars(run)).get, _COLUMNS), *map(run.test_sets.get, test_sets)]
        row += [run.metrics[name][-1]["value"] if name in run.metrics else None for name in names]
        table.writerow(map(written, row))
    return text.getvalue()
