"""The layers, the public surface, and what a wheel holds."""

import ast
import configparser
import importlib
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import typer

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


def test_only_the_networks_module_of_the_bare_install_imports_torch():
    files = [*LAYERS["silvergold_env"].rglob("*.py"), *LAYERS["silvergold_agents"].rglob("*.py")]
    assert [file.name for file in files if "torch" in imports_of(file)] == ["network.py"]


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


def test_the_commands_and_flags_are_the_listed_ones():
    commands = typer.main.get_command(app).commands
    flags = {name: sorted(flag for each in command.params for flag in each.opts) for name, command in commands.items()}
    assert flags == RELEASED["commands"]


@pytest.mark.slow
def test_a_wheel_holds_every_file_and_runs_the_arena_without_extras(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "runs", "build"))
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--no-deps", "-q", "-w", tmp_path, source], check=True)
    [wheel] = tmp_path.glob("*.whl")
    folders = {name: source / folder.relative_to(ROOT) for name, folder in LAYERS.items()}
    expected = {
        f"{name}/{file.relative_to(folder).as_posix()}"
        for name, folder in (folders | {"silvergold_training/configs": source / "configs"}).items()
        for file in folder.rglob("*")
        if file.is_file()
    }
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name} == expected

    subprocess.run([sys.executable, "-m", "venv", tmp_path / "bare"], check=True)
    programs = tmp_path / "bare" / ("Scripts" if sys.platform == "win32" else "bin")
    subprocess.run([programs / "pip", "install", "-q", "-c", ROOT / "constraints.txt", wheel], check=True)

    def silvergold(*arguments):
        return subprocess.run([programs / "silvergold", *arguments], cwd=tmp_path, capture_output=True, text=True)

    result = silvergold("arena", "ppo", "greedy", "--games=100", "--workers=1", "--json")
    assert json.loads(result.stdout)["agents"][0]["share"] > 0.9
    refused = silvergold("train")
    assert refused.returncode == 2 and 'pip install ".[train]"' in refused.stderr
