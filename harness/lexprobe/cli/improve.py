"""lexprobe improve."""

from pathlib import Path
from typing import Annotated

from typer import Option

import lexprobe
from lexprobe.cli import inject
from lexprobe.cli import options as o
from lexprobe.cli.extract import Nouns
from lexprobe.cli.printing import chatter_aside
from lexprobe.progress import print_output


def improve(
    model: inject.Model,
    out: inject.Out,
    nouns: Nouns = None,
    vectors: Annotated[
        list[str] | None,
        Option(help="A further teacher: a vectors file or any model that embeds. Repeatable."),
    ] = None,
    pairs: Annotated[
        Path | None, Option(help="Your own relations or taxonomy. With these alone, nothing is extracted.")
    ] = None,
    columns: inject.Columns = None,
    relation: inject.Relation = None,
    corpus: inject.Corpus = None,
    task: Annotated[
        list[str] | None,
        Option(
            "--task", "-t", help="What the verdict rests on. Repeatable. Default: the three bundled tasks."
        ),
    ] = None,
    exclude_task: o.ExcludeTasks = None,
    hold_out: Annotated[int, Option(metavar="N", help="Put one word in N in no pair. 0 trains on all.")] = 5,
    epochs: inject.Epochs = None,
    seed: inject.Seed = None,
    device: o.Device = None,
    trust_code: o.TrustCode = False,
) -> None:
    """Teach a model about words, and say whether it helped. A stopped run resumes when it is repeated."""
    with chatter_aside():
        improvement = lexprobe.improve(
            model,
            out,
            nouns=nouns,
            vectors=vectors or (),
            pairs=pairs,
            columns=o.column_names(columns),
            relation=relation,
            corpus=corpus,
            tasks=task,
            exclude_tasks=exclude_task or (),
            hold_out=hold_out,
            epochs=epochs,
            seed=seed,
            device=device,
            trust_code=trust_code,
        )
    print_output(str(improvement))
