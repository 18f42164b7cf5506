"""The project as a stranger installs it: in a fresh environment, away from the checkout."""

import json
import os
import re
import shlex
import shutil
import stat
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx
import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
FOLDERS = {
    "silvergold_env": "silvergold_env",
    "silvergold_agents": "agents/silvergold_agents",
    "silvergold_training": "training/silvergold_training",
    "silvergold_training/configs": "configs",
    "silvergold_app": "app/silvergold_app",
}


@pytest.fixture
def source(tmp_path):
    return shutil.copytree(
        ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "runs", "build")
    )


def wheel_of(source):
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--no-deps", "-q", "-w", source.parent, source], check=True)
    return next(source.parent.glob("*.whl"))


def git_url_of(source):
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "A copy"]):
        subprocess.run(["git", *author, *command], cwd=source, check=True)
    return f"git+{source.as_uri()}"


class Stranger:
    def __init__(self, folder):
        self.venv, self.home = folder / "fresh install", folder / "خانه"
        self.home.mkdir()
        subprocess.run([sys.executable, "-m", "venv", self.venv], check=True)
        self.programs = self.venv / ("Scripts" if sys.platform == "win32" else "bin")
        self.variables = {key: value for key, value in os.environ.items() if not key.startswith(("NUMBA", "PYTHON"))}
        self.variables["XDG_CACHE_HOME"] = str(self.home / "cache")

    def install(self, what):
        command = [self.programs / "python", "-m", "pip", "install", "-q", "-c", ROOT / "constraints.txt", what]
        subprocess.run(command, cwd=self.home, check=True)

    def start(self, *arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", "errors": "replace"}
        return subprocess.Popen([self.programs / "silvergold", *arguments], cwd=self.home, env=self.variables, **pipes)

    def run(self, *arguments, status=0):
        process = self.start(*arguments)
        printed, said = process.communicate()
        assert process.returncode == status, said
        return said if status else printed

    def follow_the_advice_of(self, *arguments):
        """The command lacks an extra. Install what its message says."""
        self.install(shlex.split(re.search("Run: pip install (.*)", self.run(*arguments, status=2))[1])[0])

    def forbid_caches_in_the_install(self):
        """The superuser may write anywhere, but a file in a folder's place stops anyone."""
        for package in self.venv.rglob("silvergold_*/**/__init__.py"):
            shutil.rmtree(cache := package.with_name("__pycache__"), ignore_errors=True)
            cache.touch(stat.S_IREAD)


def test_a_wheel_holds_every_file(source):
    expected = {
        f"{name}/{file.relative_to(source / folder).as_posix()}"
        for name, folder in FOLDERS.items()
        for file in (source / folder).rglob("*")
        if file.is_file()
    }
    assert {name for name in zipfile.ZipFile(wheel_of(source)).namelist() if ".dist-info" not in name} == expected
    assert sum(name.endswith("py.typed") for name in expected) == 4


@pytest.mark.parametrize("package", [wheel_of, git_url_of])
def test_a_bare_read_only_install_runs_the_arena_and_then_each_extra_works(package, source, tmp_path):
    stranger = Stranger(tmp_path)
    stranger.install(package(source))
    source.rename(tmp_path / "gone")
    stranger.forbid_caches_in_the_install()
    assert not list(stranger.venv.rglob("site-packages/torch"))
    match = json.loads(stranger.run("arena", "ppo", "greedy", "--games=100", "--workers=2", "--json"))
    assert match["agents"][0]["share"] > 0.9
    assert not list(stranger.venv.rglob("*.nb[ic]"))

    stranger.follow_the_advice_of("play")
    with stranger.start("play", "--no-browser", "--port=0", "--saves=games") as server:
        try:
            with httpx.Client(
                base_url=re.search(r"http://\S+", server.stdout.readline())[0], trust_env=False
            ) as client:
                page = client.get("/", timeout=60).text
                assert client.get(re.search(r'src="([^"]+\.js)"', page)[1]).is_success
        finally:
            server.kill()

    stranger.follow_the_advice_of("train")
    stranger.run("train", "quick", "--steps=30000", "--out=my run")
    match = json.loads(stranger.run("arena", "my run", "greedy", "--games=200", "--workers=1", "--json"))
    assert match["agents"][0]["share"] > 0.8
