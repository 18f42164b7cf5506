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
    for folder in (package / "engine/kernels/__pycache__", blocked):
        folder.touch()  # a file in a folder's place stops the superuser too
    deal, _ = deal_with(package, HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert str(sg.Game(seed=0).to_dict()) in deal
    assert not list(tmp_path.rglob("*.nbi"))


@pytest.mark.slow
def test_under_a_newer_numba_the_engine_plays_without_its_shortcuts(package):
    compiler = package / "engine/jit/compiler.py"
    compiler.write_text(compiler.read_text().replace("numba.version_info.short <=", "(9, 9) <="))
    (package / "engine/jit/shortcuts.py").unlink()
    assert str(sg.Game(seed=0).to_dict()) in deal_with(package)[0]


def test_bounds_checks_see_a_vector_that_ends_past_its_array():
    program = """
import numba, numpy as np
from silvergold_env.engine.jit.simd import load, total
numba.njit(lambda numbers: total(load(numbers, 1)))(np.zeros(8, np.int64))
"""
    variables = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    assert (
        "IndexError"
        in subprocess.run([sys.executable, "-c", program], env=variables, capture_output=True, text=True).stderr
    )
