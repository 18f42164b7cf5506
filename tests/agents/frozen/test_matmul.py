import os
import subprocess
import sys

import numpy as np
import pytest

from silvergold_agents.frozen.placement_v0.matmul import Matrix


@pytest.mark.parametrize(("rows", "inner", "columns"), [(0, 3, 32), (1, 47, 32), (5, 9, 70), (6, 1, 1)])
def test_the_product_is_numpys(rows, inner, columns):
    rng = np.random.default_rng(0)
    values, weights = rng.normal(size=(rows, inner)), rng.normal(size=(inner, columns))
    np.testing.assert_allclose(Matrix(weights).times(values), values @ weights, atol=1e-4)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads each thread's processor time")
def test_ppo_plays_on_the_calling_thread_alone():
    script = """
import os, psutil, silvergold_agents, silvergold_env as sg
batch, agent = sg.GameBatch(256, seed=0, threads=1), silvergold_agents.load("ppo")
def others():
    return sum(each.user_time + each.system_time for each in psutil.Process().threads() if each.id != os.getpid())
agent.act(batch.observations, batch.masks)
before = others()
for _ in range(5):
    agent.act(batch.observations, batch.masks)
assert others() == before, others() - before
"""
    threads = {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", script], check=True, env=os.environ | threads)
