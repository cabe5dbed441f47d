"""lexprobe inject."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import lexprobe
from lexprobe.cli import options as o
from lexprobe.progress import print_output


def inject(
    model: Annotated[str, Argument(metavar="MODEL", help="A Hub id, a checkpoint folder or a submission.")],
    relations: Annotated[
        Path, Argument(metavar="RELATIONS", help="A table: word1, word2 and optionally score.")
    ],
    out: Annotated[Path, Option(help="The new model's folder.")],
    epochs: Annotated[int | None, Option(help="Default: 2.")] = None,
    seed: Annotated[int | None, Option(help="Default: 0.")] = None,
    objective: Annotated[
        Literal["lexfit", "graded"], Option(help="lexfit takes each pair as a yes; graded learns the scores.")
    ] = "lexfit",
    batch_size: Annotated[int | None, Option(help="Pairs, or words if graded. Default: 256.")] = None,
    learning_rate: Annotated[float | None, Option(help="Default: 5e-5.")] = None,
    embedding_learning_rate: Annotated[
        float | None, Option(help="For the token embeddings. Default: 0, which leaves them as they are.")
    ] = None,
    train_layers: Annotated[int | None, Option(help="Train only this many of the lowest layers.")] = None,
    columns: Annotated[str | None, Option(help="The table's own headers, as in term,synonym.")] = None,
    revision: Annotated[str | None, Option(help="The Hub commit of MODEL.")] = None,
    device: o.Device = None,
    trust_code: o.TrustCode = False,
) -> None:
    """Train an encoder on pairs of related words. A stopped run resumes when the command is repeated."""
    lexprobe.inject(
        model,
        relations,
        out,
        revision=revision,
        device=device,
        trust_code=trust_code,
        columns=o.column_names(columns),
        epochs=epochs,
        seed=seed,
        objective=objective,
        batch_size=batch_size,
        learning_rate=learning_rate,
        embedding_learning_rate=embedding_learning_rate,
        train_layers=train_layers,
    )
    print_output(f"The injected model is in {out}.")
