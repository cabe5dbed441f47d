"""`lexprobe run` with everything cached against its first run, from the start of the process to its end."""

import json
import os
from collections.abc import Callable
from functools import partial
from tempfile import mkdtemp

from benchmarks.versus.commands import output_of
from benchmarks.versus.job import Agreement, Job, Side


def arguments(model: str, size: int) -> list[str]:
    """Run once here, to fill the cache that the repeated side reads."""
    line = ["run", model, "--task", "wordnet-categories", "--limit", str(size), "--json"]
    output_of(*line)
    return line


def first(_model: str, inputs: list[str]) -> Callable[[], str]:
    os.environ["LEXPROBE_CACHE"] = mkdtemp()
    return partial(output_of, *inputs)


def repeated(_model: str, inputs: list[str]) -> Callable[[], str]:
    output_of(*inputs, without_torch=True)
    return partial(output_of, *inputs)


def same_scores(*outputs: str) -> Agreement:
    ours, theirs = ([result["metrics"] for result in json.loads(output)] for output in outputs)
    return Agreement(
        ours == theirs,
        f"{sum(a == b for a, b in zip(ours, theirs, strict=True))} of {len(ours)} results equal",
    )


JOB = Job(
    unit="queries",
    usual=743,
    inputs=arguments,
    sides=(Side("repeated", repeated), Side("first", first)),
    agreement=same_scores,
    target=20,
    scales=False,
)
