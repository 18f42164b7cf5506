"""The layers, the public surface, and the citation."""

import ast
import configparser
import importlib
import inspect
import json
from pathlib import Path

import pytest
import typer
import yaml

import silvergold_env
from silvergold_app.cli import app

ROOT = Path(__file__).parents[1]
LAYERS = {
    "silvergold_env": ROOT / "silvergold_env",
    "silvergold_agents": ROOT / "agents" / "silvergold_agents",
    "silvergold_training": ROOT / "training" / "silvergold_training",
    "silvergold_app": ROOT / "app" / "silvergold_app",
}
RELEASED = json.loads((ROOT / "tests" / "public_surface.json").read_text())


def imports_of(file):
    nodes = list(ast.walk(ast.parse(file.read_text("utf-8"))))
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    return {name.partition(".")[0] for name in names}


@pytest.mark.parametrize("package", LAYERS)
def test_a_package_imports_only_those_above_it(package):
    below = list(LAYERS)[list(LAYERS).index(package) + 1 :]
    imported = set().union(*map(imports_of, LAYERS[package].rglob("*.py")))
    assert "silvergold_env" in imported and imported.isdisjoint(below)


def test_only_the_networks_of_the_bare_install_import_torch():
    files = [*LAYERS["silvergold_env"].rglob("*.py"), *LAYERS["silvergold_agents"].rglob("*.py")]
    assert {file.parent.name for file in files if "torch" in imports_of(file)} == {"networks"}


def test_setup_lists_every_package():
    (setup := configparser.ConfigParser()).read(ROOT / "setup.cfg")
    found = {
        ".".join(file.parent.relative_to(folder.parent).parts)
        for folder in LAYERS.values()
        for file in folder.rglob("__init__.py")
    }
    assert set(setup["options"]["packages"].split()) == found | {"silvergold_training.configs"}


@pytest.mark.parametrize("module", RELEASED["names"])
def test_the_public_names_are_the_listed_ones(module):
    imported = importlib.import_module(module)
    assert sorted(imported.__all__) == RELEASED["names"][module]
    assert all(hasattr(imported, name) for name in imported.__all__)


def flags():
    program = typer.main.get_command(app)
    return {
        name: sorted(flag for each in command.params for flag in each.opts + each.secondary_opts)
        for name, command in {"": program, **program.commands}.items()
    }


def test_the_commands_and_flags_are_the_listed_ones():
    assert flags() == RELEASED["commands"]


def arguments_of(function):
    """Names in order, with = after those that may be left out."""
    bare = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else ...)
        for each in inspect.signature(function).parameters.values()
        if each.name not in ("self", "cls")
    ]
    return str(inspect.Signature(bare)).replace("Ellipsis", "")


def signatures():
    found = {}
    for module, names in RELEASED["names"].items():
        for name in names:
            thing = getattr(importlib.import_module(module), name)
            if inspect.isfunction(thing):
                found[f"{module}.{name}"] = arguments_of(thing)
            elif inspect.isclass(thing) and not issubclass(thing, Exception):
                found[f"{module}.{name}"] = "" if getattr(thing, "_is_protocol", False) else arguments_of(thing)
                for member, value in vars(thing).items():
                    is_method = inspect.isfunction(value) or isinstance(value, classmethod | staticmethod)
                    if not member.startswith("_") and (is_method or isinstance(value, property)):
                        found[f"{module}.{name}.{member}"] = arguments_of(getattr(thing, member)) if is_method else ""
    return found


def test_the_methods_and_arguments_are_the_listed_ones():
    assert signatures() == RELEASED["signatures"]


def test_the_citation_names_this_release():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))["version"] == silvergold_env.__version__
