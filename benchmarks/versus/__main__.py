"""The command that runs the jobs and prints their tables."""

import os
from functools import cache
from importlib import import_module
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from lexprobe.evaluation.provenance import processor

from benchmarks.versus.job import Job
from benchmarks.versus.products import rates
from benchmarks.versus.rounds import own_process, races
from benchmarks.versus.table import table, verdicts

JOBS = ("cloze", "candidates", "embedding", "neighbours", "injection", "repeated", "commands")


def main(
    jobs: Annotated[list[str] | None, typer.Argument(help=f"Of {', '.join(JOBS)}. Default: all.")] = None,
    size: Annotated[
        list[float] | None, typer.Option(help="Times the usual size. Repeatable. Default: 1 and 10.")
    ] = None,
    model: Annotated[
        list[str] | None, typer.Option(help="A Hub id or a folder. Repeatable. Default: each job's own.")
    ] = None,
    rounds: Annotated[int, typer.Option(min=1, help="Turns for each side; one above the usual size.")] = 3,
    side: Annotated[
        list[str] | None,
        typer.Option(help="Add the further sides with this in their name, or all. Repeatable."),
    ] = None,
    cpu_time: Annotated[
        bool, typer.Option(help="Count processor time, for one thread on a busy machine.")
    ] = False,
) -> None:
    """Time lexprobe beside its peers. Exits 1 if a side fails or the answers disagree."""
    if strangers := set(jobs or ()) - set(JOBS):
        raise typer.BadParameter(f"{min(strangers)} is not one of {', '.join(JOBS)}.")
    agreed = True
    for name in jobs or JOBS:
        job: Job = import_module(f"benchmarks.versus.{name}").JOB
        sides = [s for s in job.sides if not s.extra or any(t == "all" or t in s.name for t in side or ())]
        scales = [scale for scale in size or (1, 10) if scale <= 1 or job.scales]
        plan = {max(1, round(scale * job.usual)): rounds if scale <= 1 else 1 for scale in scales}
        rate = _best_rate(cpu_time) if job.operations else 0
        for each in (model or job.models) if job.models else [""]:
            for race in races(job, sides, each, plan, cpu_time=cpu_time):
                agreements = verdicts(job, sides, race)
                agreed &= all(agreement.holds for agreement in agreements.values())
                facts = [name, each, f"{race.size:,} {job.unit}", job.target and f"target {job.target:g}x"]
                heading = ", ".join(map(str, filter(None, facts)))
                print(f"\n{heading} ({processor()})\n\n{table(job, race, agreements, rate)}", flush=True)
    raise typer.Exit(0 if agreed else 1)


@cache
def _best_rate(cpu_time: bool) -> float:
    with own_process() as process:
        measured = process.submit(rates, cpu_time).result()
    listed = ", ".join(f"{name} {rate / 1e9:.0f}" for name, rate in measured.items())
    print(f"\nfloat32 matrix product, in GFLOP/s: {listed}", flush=True)
    return max(measured.values())


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        # Every process of the run leaves its files here, and none touches the user's cache.
        os.environ.update(TMPDIR=scratch, LEXPROBE_CACHE=scratch, TRANSFORMERS_VERBOSITY="error")
        os.environ.update(HF_HUB_DISABLE_PROGRESS_BARS="1")
        typer.run(main)
