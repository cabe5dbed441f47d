"""lexprobe run and lexprobe score."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lexprobe.cli import options as o
from lexprobe.cli.printing import chatter_aside, print_evaluations


def run(
    models: Annotated[list[str], Argument(metavar="MODEL...", help=o.MODEL_HELP)],
    task: o.Tasks = None,
    method: o.Methods = None,
    prompt: Annotated[
        list[str] | None, Option(help='Your own prompt, such as "{A x} is a kind of [MASK].". Repeatable.')
    ] = None,
    split: o.Split = "test",
    limit: o.Limit = None,
    columns: o.Columns = None,
    vectors: o.Vectors = None,
    out: o.Out = None,
    as_json: o.Json = False,
    layer: o.Layer = None,
    pooling: o.Pooling = None,
    prefix: o.Prefix = None,
    device: o.Device = None,
    precision: o.Precision = "float32",
    batch_size: o.BatchSize = None,
    no_cache: o.NoCache = False,
    trust_code: o.TrustCode = False,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Score one model or several, and print a ranked table."""
    from lexprobe.evaluation.planning import sittings
    from lexprobe.evaluation.sweep import Sweep
    from lexprobe.options import Options
    from lexprobe.submissions.submission import Submission

    options = Options(
        device, precision, batch_size, not no_cache, trust_code, workers=workers, scheduler=scheduler
    )
    prompts = {f"prompt-{number}": text for number, text in enumerate(prompt or [], 1)}
    sweep = Sweep(sittings(task or [], split, limit, o.column_names(columns)), method or [], prompts)
    entries = [
        Submission.find(model, options.submissions).changed(
            layer=layer, pooling=pooling, prefix=prefix, vectors=vectors
        )
        for model in dict.fromkeys(models)
    ]
    with chatter_aside():
        evaluations = sweep.run_entries(entries, options, out)
    print_evaluations(evaluations if as_json else evaluations + sweep.floors(options), sweep.specs, as_json)


def score(
    task: Annotated[str, Argument(help="A task's name, a task.yaml or a table of pairs.")],
    predictions: Annotated[
        Path, Argument(help="A line per query, with its answers best first, between tabs.")
    ],
    split: o.Split = "test",
    columns: o.Columns = None,
    as_json: o.Json = False,
) -> None:
    """Score ranked lists that were made elsewhere."""
    from lexprobe.evaluation.judging import score_predictions
    from lexprobe.evaluation.planning import sittings
    from lexprobe.evaluation.sweep import Sweep
    from lexprobe.options import Options

    sweep = Sweep(sittings([task], split, None, o.column_names(columns)))
    evaluations = [score_predictions(sweep.sittings[0], predictions)]
    print_evaluations(evaluations if as_json else evaluations + sweep.floors(Options()), sweep.specs, as_json)
