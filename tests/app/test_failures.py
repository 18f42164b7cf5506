"""What the command does when the user's code raises, and when nobody reads its output."""

import os
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "silvergold_app"]
AGENT = """
class Mine:
    def __init__(self, players, rules, seed):
        {building}

    def act(self, observations, masks):
        return deep()


def deep():
    raise {error}("my own fault")
"""


@pytest.mark.parametrize(
    ("building", "error", "workers"), [("deep()", "OSError", 1), ("pass", "ValueError", 1), ("pass", "KeyError", 2)]
)
def test_an_exception_in_the_users_agent_keeps_its_traceback(building, error, workers, tmp_path):
    (tmp_path / "mine.py").write_text(AGENT.format(building=building, error=error))
    arguments = ["arena", "mine:Mine", "random", "--games=400", f"--workers={workers}"]
    done = subprocess.run([*COMMAND, *arguments], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2 and 'mine.py", line 11, in deep' in done.stderr and "my own fault" in done.stderr
    assert done.stderr.count("Traceback") == 1 and done.stderr.splitlines()[-1].startswith("error: ")


@pytest.mark.slow
def test_an_exception_in_the_users_reward_keeps_its_traceback(tmp_path):
    (tmp_path / "mine.py").write_text("def pay(step):\n    raise ValueError('my own fault')\n")
    arguments = ["train", "quick", "--set=reward.function=mine:pay", "--set=evaluation.games=2"]
    done = subprocess.run([*COMMAND, *arguments], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2 and 'mine.py", line 2, in pay' in done.stderr and "my own fault" in done.stderr


@pytest.fixture
def unread():
    """A pipe whose reader has gone, as `head` leaves it."""
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_results_that_nobody_reads_are_dropped_in_silence(unread, unbuffered):
    variables = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    done = subprocess.run([*COMMAND, "--help"], stdout=unread, stderr=subprocess.PIPE, env=variables)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.slow
def test_a_benchmark_that_nobody_reads_is_finished_and_kept(unread, tmp_path):
    source = "import silvergold_agents\ndef learn(trial):\n print('chatter')\n return silvergold_agents.load('greedy')"
    (tmp_path / "mine.py").write_text(source)
    arguments = ["benchmark", "--set=algorithms=mine:learn", "--set=tasks=vs-greedy", "--workers=1", "--out=out"]
    assert subprocess.run([*COMMAND, *arguments], cwd=tmp_path, stdout=unread, stderr=unread).returncode == 0
    assert len(list((tmp_path / "out" / "runs").iterdir())) == 2 and (tmp_path / "out" / "report.html").exists()
