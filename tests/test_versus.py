"""The side-by-side benchmarks, on the one job that needs no model."""

import subprocess
import sys
from pathlib import Path


def test_both_sides_run_and_their_answers_agree():
    command = [sys.executable, "-m", "benchmarks.versus", "neighbours", "--size", "0.005", "--rounds", "2"]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "five metrics within" in done.stdout
