"""Ctrl-C, a lost scheduler and lost workers end in a message, and never in a traceback or in silence."""

import contextlib
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import distributed
import psutil
import pytest

from silvergold_agents.arena import dispatch
from silvergold_agents.arena.workers import run_jobs

LOCAL = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
MANUAL = Path(__file__).parents[3] / "docs" / "arena.md"


def wait_until(condition):
    while not condition():  # the test's timeout ends this
        time.sleep(0.02)


@pytest.mark.skipif(sys.platform == "win32", reason="it signals a process group")
def test_ctrl_c_while_workers_start_prints_nothing(tmp_path):
    (tmp_path / "script.py").write_text("""
import pathlib, signal, sys, time
if __name__ != "__main__":  # a worker, busy with its imports
    pathlib.Path("starting").touch()
    time.sleep(1000)
from silvergold_agents.arena.workers import run_jobs
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job inherits an ignored one
try:
    list(run_jobs(abs, range(8), 2))
except KeyboardInterrupt:
    sys.exit(130)
""")
    options = {"cwd": tmp_path, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen([sys.executable, "script.py"], **options) as process:
        wait_until(lambda: (tmp_path / "starting").exists() or process.poll() is not None)
        os.killpg(process.pid, signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == ("", 130)


def test_no_wait_is_without_a_timeout(monkeypatch):
    """On Windows, Ctrl-C does not interrupt one that is."""
    monkeypatch.setattr(dispatch, "_SECONDS_A_WAIT", 0.01)
    woke = threading.Event()
    with ThreadPoolExecutor(1) as executor:
        [(_, future)] = dispatch.dispatch(executor, woke.wait, {0: 60}, 1, when_idle=woke.set)
    assert future.result()


def test_a_cluster_that_loses_all_its_workers_says_so_and_goes_on_with_a_new_one(caplog):
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, processes=False, protocol="tcp", **LOCAL) as local:

        def replace_the_worker():
            wait_until(lambda: "lost all its workers" in caplog.text)
            local.scale(1)

        results = run_jobs(time.sleep, [0.01] * 80, scheduler=local.scheduler_address)
        first = next(results)
        local.scale(0)
        threading.Thread(target=replace_the_worker, daemon=True).start()
        assert sorted(dict([first, *results])) == list(range(80))
    assert caplog.text.count("lost all its workers") == 1


@pytest.mark.parametrize(("function", "jobs"), [(abs, [-1, -2]), (list, ["abc", "def"])])
def test_a_result_is_kept_if_its_worker_dies_just_after_handing_it_over(function, jobs, monkeypatch):
    fetch, lost = distributed.Future._result, []

    async def lose_the_first(future, raiseit=True):
        """What Dask does if the worker dies at this moment, which a test cannot hit at will."""
        result = await fetch(future, raiseit)
        if not lost:
            lost.append(future._state.lose())
        return result

    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, processes=False, protocol="tcp", **LOCAL) as local:
        monkeypatch.setattr(distributed.Future, "_result", lose_the_first)
        results = dict(run_jobs(function, jobs, scheduler=local.scheduler_address))
        assert results == dict(enumerate(map(function, jobs))) and lost
        with pytest.raises(TypeError, match="bad operand"):
            list(run_jobs(abs, ["text"], scheduler=local.scheduler_address))


@contextlib.contextmanager
def started(command):
    with subprocess.Popen([sys.executable, "-m", *command], stderr=subprocess.DEVNULL) as process:
        try:
            yield psutil.Process(process.pid)
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                for each in [*psutil.Process(process.pid).children(recursive=True), process]:
                    each.kill()


def dask_commands():
    return re.findall(r"^dask .*", MANUAL.read_text("utf-8"), re.MULTILINE)


def test_the_manuals_dask_commands_give_an_address_for_each_dashboard():
    assert ["--dashboard-address 127.0.0.1:" in command for command in dask_commands()] == [True, True]


@pytest.mark.slow
@pytest.mark.parametrize("busy", [False, True], ids=["waiting", "submitting"])
def test_the_manuals_cluster_listens_on_this_machine_alone_and_its_loss_is_one_message(busy):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    commands = [shlex.split(line.replace(":8786", f":{port}").replace(":8787", ":0")) for line in dask_commands()]
    script = f"""
import sys, time
from silvergold_agents.arena import cluster, workers
cluster._CONNECT_SECONDS = 60
try:
    for _ in workers.run_jobs(time.sleep, [0] + [{0 if busy else 1000}] * 100_000, scheduler="tcp://127.0.0.1:{port}"):
        print(flush=True)
except ConnectionError as error:
    sys.exit(str(error))
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with (
        started([*commands[0], "--port", str(port)]) as scheduler,
        started(commands[1]) as nanny,
        subprocess.Popen([sys.executable, "-c", script], **pipes) as client,
    ):
        client.stdout.readline()
        sockets = [each for process in (scheduler, nanny, *nanny.children()) for each in process.net_connections()]
        scheduler.kill()
        errors = client.communicate()[1]
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    assert "Traceback" not in errors, errors
    assert errors.splitlines()[-1].startswith("lost the Dask scheduler")
