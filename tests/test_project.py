"""Imports and names, the public surface, and the citation. `make lint` checks the layers."""

import ast
import collections
import importlib
import json
import pkgutil
import re
from pathlib import Path

import pytest
import yaml

import silvergold_env
import surface

ROOT = Path(__file__).parents[1]
PACKAGES = {
    "silvergold_env": ROOT / "silvergold_env",
    "silvergold_agents": ROOT / "agents" / "silvergold_agents",
    "silvergold_training": ROOT / "training" / "silvergold_training",
    "silvergold_app": ROOT / "app" / "silvergold_app",
}
RELEASED = json.loads((ROOT / "tests" / "released" / "surface.json").read_text("utf-8"))


def imports_of(file):
    nodes = list(ast.walk(ast.parse(file.read_text("utf-8"))))
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    return {name.partition(".")[0] for name in names}


def test_in_the_bare_install_only_networks_and_the_sb3_agent_import_torch():
    files = [*PACKAGES["silvergold_env"].rglob("*.py"), *PACKAGES["silvergold_agents"].rglob("*.py")]
    others = [file for file in files if file.parent.name != "networks"]
    assert [file.name for file in others if "torch" in imports_of(file)] == ["sb3_model.py"]


def test_no_two_classes_share_a_name():
    places = collections.defaultdict(list)
    for file in (file for folder in PACKAGES.values() for file in folder.rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ClassDef):
                places[node.name].append(file.relative_to(ROOT).as_posix())
    assert "Game" in places and {name: files for name, files in places.items() if len(files) > 1} == {}


def test_the_public_surface_is_the_listed_one():
    listed = json.loads(surface.LISTED.read_text("utf-8"))
    assert surface.current(listed["names"]) == listed, "if the change is meant, run: python tests/support/surface.py"


def test_the_manuals_reference_shows_every_public_module():
    pages = "".join(page.read_text("utf-8") for page in (ROOT / "docs" / "reference").iterdir())
    public = {module for module, names in json.loads(surface.LISTED.read_text("utf-8"))["names"].items() if names}
    assert set(re.findall(r"^::: (.+)", pages, re.MULTILINE)) == public


@pytest.mark.parametrize("module", RELEASED["names"])
def test_the_released_names_are_still_public(module):
    assert set(RELEASED["names"][module]) <= set(importlib.import_module(module).__all__)


def test_the_released_commands_keep_their_flags():
    now = surface.flags()
    assert [
        (name, flag) for name, flags in RELEASED["commands"].items() for flag in flags if flag not in now[name]
    ] == []


def test_every_call_that_fitted_the_release_still_fits():
    now = {name: surface.signature_of(pkgutil.resolve_name(name)) for name in RELEASED["signatures"]}
    broken = {
        name: f"{old} became {now[name]}"
        for name, old in RELEASED["signatures"].items()
        if not surface.accepts_every_call(now[name], old)
    }
    assert broken == {}


@pytest.mark.parametrize(
    ("old", "new", "fits"),
    [
        ("(a, b=)", "(a, b=, c=)", True),
        ("(a, b=)", "(a=, b=, *, c=)", True),
        ("(a, *, b=)", "(a, c=, b=)", True),
        ("(a, b=)", "(a, c=, b=)", False),
        ("(a, b=)", "(a, b)", False),
        ("(a, b=)", "(a, c=)", False),
        ("(a, b=)", "(a, *, b=)", False),
        ("(a, b=)", "(a, b=, *, c)", False),
        ("(a, *, b=)", "(a)", False),
        ("(a, **options)", "(a)", False),
        ("(a, *rest)", "(a, b=, *rest)", False),
        ("(a)", "(a, /)", False),
        ("", "()", False),
    ],
)
def test_arguments_may_be_added_only_at_the_end_or_by_keyword_with_defaults(old, new, fits):
    assert surface.accepts_every_call(new, old) == fits


def test_the_citation_names_this_release():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))["version"] == silvergold_env.__version__
