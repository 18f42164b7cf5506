"""`make test` on a machine that has no browser."""

import http.server
import os
import shlex
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import chromium

TESTS = Path(__file__).parent
SUITE = "import pytest\ndef test_plain(): pass\n@pytest.mark.browser\ndef test_page(): pass\n"
with_a_shell = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins for apt-get and sudo are scripts")


@pytest.mark.parametrize(("ci", "status", "ending"), [("", 0, "1 passed, 1 skipped"), ("true", 1, "1 passed, 1 error")])
def test_without_a_browser_the_rest_runs_and_the_end_says_what_was_left_out(ci, status, ending, tmp_path):
    shutil.copy(TESTS / "conftest.py", tmp_path)
    (tmp_path / "test_some.py").write_text(SUITE)
    variables = {"CI": ci, "CHROMIUM": str(tmp_path / "absent"), "PYTHONPATH": str(TESTS / "support")}
    command = [sys.executable, "-m", "pytest", "-q", "-o", "markers=browser"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == status and ending in done.stdout
    assert done.stdout.partition("want of a browser: 1")[2].splitlines()[1:3] == [
        "test_some.py::test_page",
        chromium.ADVICE,
    ]


@pytest.fixture
def set_up(tmp_path):
    """Runs the set-up with only the given shell scripts on the PATH, and a download server that has nothing."""

    def run(**scripts):
        for name, body in {"sudo": 'shift; "$@"', **scripts}.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
            (tmp_path / name).chmod(0o755)
        variables = {"PATH": str(tmp_path), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path / "browsers")}
        variables["PLAYWRIGHT_DOWNLOAD_HOST"] = f"http://127.0.0.1:{server.server_port}"
        command = [sys.executable, chromium.__file__]
        return subprocess.run(command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    with http.server.HTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield run
        server.shutdown()


@with_a_shell
def test_where_no_browser_can_be_had_the_set_up_says_so_and_succeeds(set_up):
    done = set_up(**{"apt-get": "exit 100", "chromium-browser": "echo install the snap; exit 1"})
    *tries, ending = done.stdout.splitlines()
    assert done.returncode == 0 and "will be left out" in ending
    assert len(tries) == 4 and tries[0].endswith("apt-get update") and tries[2].endswith("playwright install chromium")


@with_a_shell
@pytest.mark.slow
@pytest.mark.browser
def test_the_systems_package_comes_before_a_download(set_up, tmp_path):
    real = f'PATH={shlex.quote(os.environ["PATH"])} exec {shlex.quote(chromium.found())} "$@"'
    packaged, installed = (shlex.quote(str(tmp_path / name)) for name in ("packaged", "chromium"))
    done = set_up(packaged=real, **{"apt-get": f'[ "$1" = update ] || {shutil.which("mv")} {packaged} {installed}'})
    assert done.stdout.splitlines()[-1].endswith("apt-get install --yes chromium fonts-noto-core")
    assert set_up().stdout == ""
