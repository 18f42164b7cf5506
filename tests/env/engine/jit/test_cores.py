"""Threads take only the cores that are theirs."""

import os
import subprocess
import sys
import time

import pytest

import silvergold_env as sg
from silvergold_env.engine.jit import cores, thread_pool
from silvergold_env.engine.jit.cores import Backoff


@pytest.mark.parametrize(
    ("groups", "limits", "quota"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 1.5),
        ("0::/", {"cpu.max": "max 100000"}, float("inf")),
        ("0::/pod/job", {"pod/cpu.max": "200000 100000", "pod/job/cpu.max": "400000 100000"}, 2),
        ("5:cpuset:/\n4:cpu,cpuacct:/docker/a", {"cpu/cpu.cfs_quota_us": "300", "cpu/cpu.cfs_period_us": "100"}, 3),
        ("4:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, float("inf")),
        (None, {}, float("inf")),
    ],
)
def test_a_containers_quota_is_read_from_either_version_of_control_groups(tmp_path, groups, limits, quota):
    files = {f"sys/fs/cgroup/{name}": text for name, text in limits.items()} | {"proc/self/cgroup": groups}
    for name, text in files.items():
        if text is not None:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text + "\n")
    assert cores.cpu_quota(tmp_path) == quota


@pytest.mark.parametrize(("affinity", "quota", "threads"), [(8, 2.5, 2), (3, float("inf"), 3), (8, 0.5, 1)])
def test_a_batch_keeps_to_the_affinity_mask_and_the_quota(monkeypatch, affinity, quota, threads):
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: set(range(affinity)), raising=False)
    monkeypatch.setattr(cores, "cpu_quota", lambda: quota)
    assert sg.GameBatch(2048)._pool._threads == threads


def threads_in_each_millisecond(most, free_cores, seconds):
    backoff, used = Backoff(most), []
    for now in (tick / 1000 for tick in range(1000 * seconds)):
        used.append(backoff.threads(now))
        if used[-1] > 1:
            backoff.record(now, 0.001, 0.001 * min(used[-1], free_cores(now)))
    return used


@pytest.mark.parametrize("most", [2, 16])
def test_threads_spin_only_while_they_have_cores_to_themselves(most):
    used = threads_in_each_millisecond(most, lambda now: 1 if 5 < now < 25 else most, 45)
    assert set(used[:5000]) == set(used[-2000:]) == {most}
    assert sum(threads > 1 for threads in used[5000:25000]) < 0.03 * 20000


def test_a_batch_whose_helper_gets_no_core_steps_alone(monkeypatch):
    clock = iter(range(10**6))  # each look at it takes 0.1 ms, in which the process gets one core's time
    monkeypatch.setattr(thread_pool.time, "perf_counter", lambda: next(clock) / 10_000)
    monkeypatch.setattr(thread_pool.time, "process_time", lambda: next(clock) / 10_000)
    batch, alone = sg.GameBatch(512, threads=2), sg.GameBatch(512, threads=1)
    for _ in range(250):
        for each in (batch, alone):
            each.step(each.masks.argmax(axis=1))
    assert batch._pool._backoff.threads(time.perf_counter()) == 1
    assert (batch.observations == alone.observations).all()


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="this system has no affinity mask")
def test_a_process_that_is_pinned_to_one_core_starts_no_thread():
    program = """
import os, threading, silvergold_env as sg
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
batch = sg.GameBatch(1024)
batch.step(batch.masks.argmax(axis=1))
print(threading.active_count())
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "1\n"
