"""The commands that need no model, from the start of their process to its end."""

import re
import subprocess
import sys
from collections.abc import Callable
from functools import partial

from benchmarks.versus.job import Job, Side

_COMMANDS = ("--help", "tasks", "leaderboard --json", "compare bert-base-uncased distilbert-base-uncased")


def output_of(*arguments: str, without_torch: bool = False) -> str:
    """Run the command line. Checking for torch slows it, so that run is never the timed one."""
    flags = ["-X", "importtime"] * without_torch
    done = subprocess.run(
        [sys.executable, *flags, "-m", "lexprobe", *arguments], capture_output=True, text=True
    )
    if done.returncode:
        raise RuntimeError(done.stderr.strip().splitlines()[-1])
    if without_torch and re.search(r"\| +torch$", done.stderr, re.MULTILINE):
        raise RuntimeError("it imported torch")
    return done.stdout


def _command(line: str, _model: str, _inputs: None) -> Callable[[], str]:
    output_of(*line.split(), without_torch=True)
    return partial(output_of, *line.split())


JOB = Job(
    unit="commands",
    usual=1,
    inputs=lambda _model, _size: None,
    sides=[Side(line, partial(_command, line)) for line in _COMMANDS],
    agreement=None,
    models=(),
    scales=False,
)
