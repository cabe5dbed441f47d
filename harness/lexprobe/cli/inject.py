"""lexprobe inject."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import lexprobe
from lexprobe.cli import options as o
from lexprobe.progress import print_output

Model = Annotated[str, Argument(metavar="MODEL", help="A Hub id, a checkpoint folder or a submission.")]
Out = Annotated[Path, Option(help="The new model's folder.")]
Corpus = Annotated[
    list[str] | None,
    Option(help="Text on which the model must stay as it was. Repeatable. Default: bundled sentences."),
]
Relation = Annotated[
    Literal["neighbour", "hypernym", "hyponym"] | None,
    Option(help="What the second word is to the first, in rows that don't say. Default: as its header says."),
]
Columns = Annotated[str | None, Option(help="The table's own headers, as in term,synonym.")]
Epochs = Annotated[int | None, Option(help="Default: 2.5, and at least 60 steps. With other objectives, 2.")]
Seed = Annotated[int | None, Option(help="Default: 0.")]


def inject(
    model: Model,
    relations: Annotated[
        Path, Argument(metavar="RELATIONS", help="A table: word1, word2, and optionally score and relation.")
    ],
    out: Out,
    corpus: Corpus = None,
    relation: Relation = None,
    columns: Columns = None,
    exclude_task: o.ExcludeTasks = None,
    objective: Annotated[
        Literal["retrofit", "lexfit", "graded"],
        Option(help="retrofit keeps what the model could do. lexfit and graded train only word vectors."),
    ] = "retrofit",
    epochs: Epochs = None,
    seed: Seed = None,
    batch_size: Annotated[
        int | None, Option(help="Words, or pairs with lexfit. Default: 200; others 256.")
    ] = None,
    learning_rate: Annotated[float | None, Option(help="Default: 2e-3; other objectives 5e-5.")] = None,
    replay: Annotated[
        float | None, Option(help="How firmly the model's outputs are kept. Default: 1.")
    ] = None,
    template: Annotated[
        list[str] | None, Option(help="A prompt with {x} and [MASK] to teach hypernyms in. Repeatable.")
    ] = None,
    embedding_learning_rate: Annotated[
        float | None, Option(help="For the token embeddings, with lexfit or graded. Default: 0.")
    ] = None,
    train_layers: Annotated[int | None, Option(help="Train only this many of the lowest layers.")] = None,
    revision: Annotated[str | None, Option(help="The Hub commit of MODEL.")] = None,
    device: o.Device = None,
    trust_code: o.TrustCode = False,
) -> None:
    """Train an encoder on pairs of related words. A stopped run resumes when the command is repeated."""
    lexprobe.inject(
        model,
        relations,
        out,
        corpus=corpus,
        relation=relation,
        exclude_tasks=exclude_task or (),
        revision=revision,
        device=device,
        trust_code=trust_code,
        columns=o.column_names(columns),
        epochs=epochs,
        seed=seed,
        objective=objective,
        batch_size=batch_size,
        learning_rate=learning_rate,
        replay=replay,
        templates=template,
        embedding_learning_rate=embedding_learning_rate,
        train_layers=train_layers,
    )
    print_output(f"The injected model is in {out}.")
