"""lexprobe ask."""

import json
from itertools import zip_longest
from typing import Annotated

from typer import Argument, Option

import lexprobe
from lexprobe.cli import options as o
from lexprobe.cli.printing import chatter_aside
from lexprobe.progress import print_output


def ask(
    model: o.Model,
    words: Annotated[list[str], Argument(metavar="WORD...", help="Quote a phrase, and capitalise a name.")],
    top: Annotated[int, Option(min=1, max=1000, help="How many answers to show.")] = 10,
    language: Annotated[str, Option(help="en, it or es.")] = "en",
    as_json: o.Json = False,
    layer: o.Layer = None,
    pooling: o.Pooling = None,
    prefix: o.Prefix = None,
    device: o.Device = None,
    trust_code: o.TrustCode = False,
) -> None:
    """Show a word's hypernyms, by discover, and its nearest nouns, by cosine."""
    from lexprobe.rendering.tables import Table, as_text

    with chatter_aside():
        answers = lexprobe.ask(
            model,
            words,
            top=top,
            language=language,
            layer=layer,
            pooling=pooling,
            prefix=prefix,
            device=device,
            trust_code=trust_code,
        )
    if as_json:
        print_output(json.dumps(answers, indent=2, ensure_ascii=False))
        return
    for word, relations in answers.items():
        columns = [
            [f"{score:5.2f}  {answer}" for answer, score in ranking] or ["(none)"]
            for ranking in relations.values()
        ]
        rows = list(zip_longest(*columns, fillvalue=""))
        print_output(as_text(Table(list(relations), rows, text_columns=len(relations), title=word)) + "\n")
