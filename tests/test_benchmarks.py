"""The scripts that measure speed and strength still run. Their figures are no business of a test."""

import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "row"),
    [
        (
            "speed.py --no-peers --repeats 1 --seconds 0.01 --largest 10 --plot speed.png",
            "| vector view against `greedy`, `copy=False` | `Game",
        ),
        ("learning.py planes mlp-policy --seeds 1 --limit 12 --games 4", "| MaskablePPO, MlpPolicy | never |"),
        ("workers.py --steps 1 --seeds 1", "| `default` |"),
        ("planning.py --games 64 --repeats 1", "| `determinize()` |"),
        ("ladder.py --games 8 --slow-games 4 --rules collect --players 4", "| `collect` | 4 |"),
        ("regret.py run --steps 2048 --deals 4 --search-deals 2", "| 2,048 | 256 |"),
        ("ties.py heuristic --games 8", "ties: 0."),
        ("luck.py --games 8", "| 4 | 0.25 |"),
        ("calibration.py ppo --fit --deals 20 --endings 2", "for each card"),
        ("memory.py --moves 100000 --steps 20000", "| `silvergold train`"),
        ("training_time.py --steps 8192", "| the games"),
    ],
)
def test_a_benchmark_prints_its_table(command, row, tmp_path):
    script, *options = command.split()
    done = subprocess.run([sys.executable, BENCHMARKS / script, *options], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and row in done.stdout, done.stderr
