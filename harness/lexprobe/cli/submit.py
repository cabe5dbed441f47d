"""lexprobe submit and lexprobe verify."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from lexprobe.cli import options as o
from lexprobe.cli.printing import chatter_aside, print_evaluations


def submit(
    model: o.Model,
    name: Annotated[str | None, Option(help="The submission's name. Default: the model's.")] = None,
    task: o.Tasks = None,
    method: o.Methods = None,
    baseline: Annotated[str | None, Option(help="The submission that this one is set against.")] = None,
    track: Annotated[
        Literal["unsupervised", "supervised"] | None,
        Option(help="supervised, if trained on a manual resource."),
    ] = None,
    trained_on: Annotated[Path | None, Option(help="The pairs that the model was tuned on.")] = None,
    description: Annotated[str | None, Option(help="A line for the leaderboard.")] = None,
    vectors: o.Vectors = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace another model of the same name.")] = False,
    submissions: o.Submissions = Path("submissions"),
    as_json: o.Json = False,
    layer: o.Layer = None,
    pooling: o.Pooling = None,
    prefix: o.Prefix = None,
    device: o.Device = None,
    batch_size: o.BatchSize = None,
    no_cache: o.NoCache = False,
    trust_code: o.TrustCode = False,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Write submissions/NAME, score it and refresh leaderboard.md."""
    from lexprobe.api import submit as submitting
    from lexprobe.evaluation.opening import backends
    from lexprobe.options import Options
    from lexprobe.scoring.catalog import all_tasks
    from lexprobe.submissions.submission import Submission

    options = Options(
        device, "float32", batch_size, not no_cache, trust_code, submissions, workers, scheduler
    )
    entry = Submission.find(model, submissions).changed(
        layer=layer, pooling=pooling, prefix=prefix, vectors=vectors
    )
    entry = entry.changed(baseline=baseline, track=track, trained_on=trained_on, description=description)
    with chatter_aside(), backends(options) as backend:
        evaluations = submitting.submit(
            entry, name or entry.name, task or [], method or [], options, overwrite=overwrite, backend=backend
        )
    print_evaluations(evaluations, {name: task.spec for name, task in all_tasks().items()}, as_json)


def verify(
    name: Annotated[str, Argument(help="A submission's name.")],
    task: Annotated[
        list[str] | None, Option("--task", "-t", help="Only this task's rows. Repeatable.")
    ] = None,
    method: Annotated[
        list[str] | None, Option("--method", "-m", help="Only this method's rows. Repeatable.")
    ] = None,
    submissions: o.Submissions = Path("submissions"),
    device: o.Device = None,
    batch_size: o.BatchSize = None,
    trust_code: o.TrustCode = False,
) -> None:
    """Score a submission afresh, and compare with its stored results. Exits 1 if they differ."""
    from lexprobe.api.verify import verify_submission
    from lexprobe.options import Options

    options = Options(device, "float32", batch_size, False, trust_code, submissions)
    agree = True
    for verdict in verify_submission(name, task or [], method or [], options):
        print(verdict, flush=True)
        agree &= not verdict.problems
    raise Exit(0 if agree else 1)
