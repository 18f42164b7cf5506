"""Compiled kernels are reused, and never outlive the rules they were made from."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import silvergold_env as sg

DEAL = "import silvergold_env as sg; print(sg.__file__, sg.Game(seed=0).to_dict())"


@pytest.fixture
def package(tmp_path):
    source = Path(sg.__file__).parent
    return shutil.copytree(source, tmp_path / source.name, ignore=shutil.ignore_patterns("__pycache__"))


def deal_with(package, **variables):
    """The deal of seed 0 by a copy of the package, and whether it had to compile."""
    environment = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"} | variables
    run = subprocess.run(
        [sys.executable, "-B", "-c", DEAL], cwd=package.parent, env=environment, capture_output=True, text=True
    )
    assert run.stdout.startswith(str(package)), run.stderr
    return run.stdout, "compiling" in run.stderr


@pytest.mark.slow
def test_editing_a_file_that_a_kernel_imports_compiles_it_anew(package):
    first, compiled = deal_with(package)
    assert compiled
    assert deal_with(package) == (first, False)
    with (package / "engine/rng.py").open("a") as file:  # two imports away from the kernel's own file
        file.write("_STEP = np.uint64(12345)\n")
    edited, compiled = deal_with(package)
    assert compiled
    assert edited != first


@pytest.mark.slow
def test_an_install_with_nowhere_to_write_still_plays(package, tmp_path):
    blocked = tmp_path / "blocked"
    for folder in (package / "engine/__pycache__", blocked):
        folder.touch()  # a file in a folder's place stops the superuser too
    deal, _ = deal_with(package, HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert str(sg.Game(seed=0).to_dict()) in deal
    assert not list(tmp_path.rglob("*.nbi"))
