"""The examples in the README and the docs run, their links lead somewhere, and their tables match the code."""

import csv
import dataclasses
import json
import re
import shutil
import textwrap
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbclient
import nbformat
import pytest

import silvergold_env as sg
import silvergold_training
from silvergold_env.engine.observation import v0 as layout
from silvergold_env.io import files
from silvergold_training.algorithms import ALGORITHMS, Algorithm
from silvergold_training.benchmark import BenchmarkConfig, Task, Trial, evaluate
from silvergold_training.benchmark.sweeps import expand_sweeps

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^( *)```(\w*)[^\n]*\n(.*?)^\1```", re.MULTILINE | re.DOTALL)


def read(page):
    return (ROOT / page).read_text("utf-8")


def blocks(page, language):
    """Each block of a language, after as many empty lines as keep its line numbers in a traceback."""
    text = read(page)
    return [
        "\n" * text.count("\n", 0, block.start(3)) + textwrap.dedent(block[3])
        for block in FENCED.finditer(text)
        if block[2] == language
    ]


def anchors(page):
    headings = re.findall(r"^#+ +(.+)$", FENCED.sub("", read(page)), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "configs", tmp_path / "configs", ignore=shutil.ignore_patterns("__*"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    namespace = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        exec(compile(block, page, "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_pictures_resolve(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCED.sub("", read(page)))
    broken = []
    for link in map(urlsplit, re.findall(r'(?:\]\(|(?:src|href)=")([^)"\s]+)', prose)):
        target = page.parent / unquote(link.path) if link.path else page
        if not link.scheme and (
            not target.exists() or (link.fragment and target.suffix == ".md" and link.fragment not in anchors(target))
        ):
            broken.append(link.geturl())
    assert broken == []


def test_the_reference_lists_every_plane_and_table_entry_as_the_code_has_it():
    planes = layout.SEAT_PLANES + layout.SHARED_PLANES + layout.HAND_PLANES + layout.SECRET_PLANES
    rows = [f"| `{plane.name}` | {plane.size} | {plane.high} | {plane.meaning} |" for plane in planes]
    rows += [f"| `{at.name}` | {at.start} | {at.size} | {at.meaning} |" for at in sg.SEAT_TABLE + sg.SHARED_TABLE]
    rows += [f"| {n} | `{sg.observation_space(n).shape}` | `{sg.state_space(n).shape}` |" for n in range(1, 5)]
    assert [row for row in rows if row not in read("docs/environment.md")] == []


def test_the_rules_page_lists_the_decks_and_its_rules_load():
    standard, collect = sg.PRESETS["standard"], sg.PRESETS["collect"]
    for name, drawing in standard.cards.items():
        assert f"| {name} | `{drawing}` | {standard.deck[name]} | {collect.deck.get(name, 0)} |" in read(
            "docs/rules.md"
        )
    examples = [sg.Rules.from_dict(files.parse_yaml(block)) for block in blocks("docs/rules.md", "yaml")]
    assert {sg.Game(2, rules).rules.preset for rules in examples} == {None}


def test_the_configs_on_the_benchmarks_page_load():
    own_tasks, sweep = (BenchmarkConfig.load(files.parse_yaml(block)) for block in blocks("docs/benchmark.md", "yaml"))
    assert 0 < evaluate("heuristic", dataclasses.replace(own_tasks.tasks[1], deals=20)).result.value < 1
    assert len(expand_sweeps(sweep)[0].algorithms) == 6


def test_the_algorithm_on_the_extending_page_trains(tmp_path, monkeypatch):
    sources = [block.strip() for block in blocks("docs/extending.md", "py")]
    (tmp_path / "myopic").mkdir()
    for source in sources:
        if named := re.match(r"# (myopic/\w+\.py)", source):
            (tmp_path / named[1]).write_text(source)
    [row] = [source for source in sources if source.startswith('"myopic":')]
    monkeypatch.setattr(silvergold_training, "__path__", [*silvergold_training.__path__, str(tmp_path)])
    monkeypatch.setitem(ALGORITHMS, "myopic", eval(f"{{{row}}}", {"Algorithm": Algorithm})["myopic"])
    config = {"algorithm": "myopic", "steps": 128, "evaluation": {"games": 2}}
    run = silvergold_training.train(config, tmp_path / "run", quiet=True)
    assert [row["steps"] for row in csv.DictReader(read(run / "metrics.csv").splitlines())] == ["0", "64", "128"]


def test_every_picture_is_on_a_page():
    text = "".join(map(read, PAGES))
    assert [path.name for path in (ROOT / "docs" / "images").iterdir() if f"images/{path.name}" not in text] == []


def test_the_task_and_the_trial_are_described_in_full():
    names = [field.name for field in dataclasses.fields(Task)] + [name for name in vars(Trial) if name[0] != "_"]
    assert [name for name in names if not re.search(f"`{name}[`(]", read("docs/benchmark.md"))] == []


def test_the_position_on_the_formats_page_loads():
    assert sg.Game.from_dict(json.loads(blocks("docs/formats.md", "json")[0])).scores() == [-5]


@pytest.mark.slow
def test_the_quick_start_notebook_runs(tmp_path):
    notebook = nbformat.read(ROOT / "docs" / "quickstart.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 3
    assert float(re.search(r"mine +(0\.\d+)", "".join(output.get("text", "") for output in outputs))[1]) > 0.5
