"""Each item twice, affirmative and negative, with the same two completions."""

from lexprobe.protocols import MASK, Option, Query
from lexprobe.scoring.packs import TaskData
from lexprobe.scoring.task import Dataset, Example

SUBSETS = {"simple": "*-SIMP.tsv", "natural": "*-NAT.tsv"}


def read(data: TaskData) -> Dataset:
    examples = []
    for subset, pattern in SUBSETS.items():
        for number, affirmative, negative, first, second, *_ in data.rows(pattern)[1:]:
            unit = f"{subset}-{number}"
            sentences = {"affirmative": (affirmative, first), "negative": (negative, second)}
            for polarity, (context, true) in sentences.items():
                options = tuple(_option(context, word) for word in sorted((first, second)))
                query = Query(context.removesuffix(" (a|an)"), options=options)
                tags = {"polarity": polarity, "subset": subset}
                examples.append(Example(f"{unit}-{polarity}", query, gold=(true,), unit=unit, tags=tags))
    return Dataset(examples, unit_is_query=True)


def _option(context: str, word: str) -> Option:
    article = "an" if word[0] in "aeiou" else "a"
    return Option(f"{context.replace('(a|an)', article)} {MASK}.", word)
