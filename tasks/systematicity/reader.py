"""Each noun twice, in the singular and in the plural, with the same nine labels to choose from."""

from collections import Counter
from collections.abc import Sequence

from lexprobe.protocols import MASK, Answer, Option, Query
from lexprobe.records import Judgement
from lexprobe.scoring.judging import judge_as_written
from lexprobe.scoring.packs import TaskData
from lexprobe.scoring.task import Dataset, Example


def read(data: TaskData) -> Dataset:
    singular = []
    for prompt, label in data.rows("*/singular.tsv"):
        # The file has "an [MASK]" only for insects, so the article moves into the option.
        subject, _, article, _ = prompt.rsplit(" ", 3)
        singular.append((subject.split(" ", 1)[1], f"{subject} is {MASK}.", f"{article} {label}"))
    plural = [(prompt.rsplit(" ", 2)[0], f"{prompt}.", label) for prompt, label in data.rows("*/plural.tsv")]
    pairs = zip(_examples("singular", singular), _examples("plural", plural), strict=True)
    return Dataset([example for pair in pairs for example in pair], judge=judge, unit_is_query=True)


def judge(examples: Sequence[Example], answers: Sequence[Answer]) -> dict[str, Judgement]:
    """`both` has a hit for each of a noun's two items if both are right."""
    gold = judge_as_written(examples, answers)["gold"]
    right = [example.unit for example, hits in zip(examples, gold.hits, strict=True) if 1 in hits]
    twice = {unit for unit, count in Counter(right).items() if count == 2}
    both = [[1] if example.unit in twice else [] for example in examples]
    return {"gold": gold, "both": Judgement(hits=both, gold=gold.gold)}


def _examples(number: str, rows: Sequence[tuple[str, str, str]]) -> list[Example]:
    labels = sorted({label for _, _, label in rows})
    return [
        Example(
            id=f"{line}-{number}",
            query=Query(term, options=tuple(Option(prompt, option) for option in labels)),
            gold=(label,),
            unit=str(line),
            tags={"number": number},
        )
        for line, (term, prompt, label) in enumerate(rows, 1)
    ]
