"""Each item twice, affirmative and negative, with the same two completions."""

from lexprobe.protocols import MASK, Option, Query
from lexprobe.scoring.packs import TaskData
from lexprobe.scoring.task import Dataset, Example

SUBSETS = {"simple": "*-SIMP.tsv", "natural": "*-NAT.tsv"}


def read(data: TaskData) -> Dataset:
    examples = []
    for subset, pattern in SUBSETS.items():
        for number, affirmative, negative, first, second, *_ in data.rows(pattern)[1:]:
            for polarity, context, true in (
                ("affirmative", affirmative, first),
                ("negative", negative, second),
            ):
                options = tuple(_option(context, word) for word in sorted((first, second)))
                examples.append(
                    Example(
                        id=f"{subset}-{number}-{polarity}",
                        query=Query(context.removesuffix(" (a|an)"), options=options),
                        gold=(true,),
                        unit=f"{subset}-{number}",
                        tags={"polarity": polarity, "subset": subset},
                    )
                )
    return Dataset(examples, unit_is_query=True)


def _option(context: str, word: str) -> Option:
    article = "an" if word[0] in "aeiou" else "a"
    return Option(f"{context.replace('(a|an)', article)} {MASK}.", word)
