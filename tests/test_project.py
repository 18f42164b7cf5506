"""Imports and names, and the citation. `make lint` checks the layers."""

import ast
import collections
from pathlib import Path

import yaml

import silvergold_env

ROOT = Path(__file__).parents[1]
PACKAGES = {
    "silvergold_env": ROOT / "silvergold_env",
    "silvergold_agents": ROOT / "agents" / "silvergold_agents",
    "silvergold_training": ROOT / "training" / "silvergold_training",
    "silvergold_app": ROOT / "app" / "silvergold_app",
}


def test_no_two_classes_share_a_name():
    places = collections.defaultdict(list)
    for file in (file for folder in PACKAGES.values() for file in folder.rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ClassDef):
                places[node.name].append(file.relative_to(ROOT).as_posix())
    assert "Game" in places and {name: files for name, files in places.items() if len(files) > 1} == {}


def test_the_citation_names_this_release():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))["version"] == silvergold_env.__version__
