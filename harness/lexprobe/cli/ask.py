"""lexprobe ask."""

import json
from math import exp
from typing import Annotated

from typer import Argument, Option

from lexprobe.cli import options as o
from lexprobe.cli.printing import chatter_aside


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
    from tabulate import tabulate

    from lexprobe.api.ask import answers_on
    from lexprobe.api.evaluate import load_model

    with chatter_aside():
        loaded = load_model(
            model, layer=layer, pooling=pooling, prefix=prefix, device=device, trust_code=trust_code
        )
        found = answers_on(loaded, words, top, language)
    by_word = {
        word: {
            relation: [(answer, exp(s) if relation == "hypernyms" else s) for answer, s in rankings[at]]
            for relation, rankings in found.items()
        }
        for at, word in enumerate(words)
    }
    if as_json:
        print(json.dumps(by_word, indent=2, ensure_ascii=False))
        return
    for word, relations in by_word.items():
        columns = {
            f"{relation} of {word}": [f"{score:5.2f}  {answer}" for answer, score in ranking] or ["(none)"]
            for relation, ranking in relations.items()
        }
        print(tabulate(columns, headers="keys", disable_numparse=True), end="\n\n")
