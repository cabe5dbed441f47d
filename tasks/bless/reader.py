"""An example per term and hypernym, so that a term's answers can be scored both by term and by row."""

import json
from collections import defaultdict
from collections.abc import Sequence

from lexprobe.protocols import Answer, Query
from lexprobe.records import Judgement
from lexprobe.scoring.analysis import label_tags
from lexprobe.scoring.judging import judgement, lower_case
from lexprobe.scoring.packs import TaskData
from lexprobe.scoring.task import Dataset, Example
from lexprobe_tasks.protocols.articles import is_bare
from lexprobe_tasks.protocols.battig import labels
from lexprobe_tasks.wordnet.hierarchy import hierarchy


def read(data: TaskData) -> Dataset:
    hypernyms: dict[str, list[str]] = defaultdict(list)
    for row in map(json.loads, data.lines("*.jsonl")):
        hypernyms[row["sub_label"]] += row["obj_label"]

    def judge(examples: Sequence[Example], answers: Sequence[Answer]) -> dict[str, Judgement]:
        of_term = [hypernyms[example.query.term] for example in examples]
        rankings = [
            [_uninflected(word, gold) for word in lower_case(answer)]
            for answer, gold in zip(answers, of_term, strict=True)
        ]
        return {
            "gold": judgement(rankings, of_term),
            "row": judgement(rankings, (example.gold for example in examples)),
        }

    examples = [
        Example(
            id=f"{number}.{place}",
            query=Query(term, bare=is_bare(term)),
            gold=(hypernym,),
            unit=str(number),
            tags={"row": "first of its term" if place == 1 else "later", **label_tags(gold)},
        )
        for number, (term, gold) in enumerate(hypernyms.items(), 1)
        for place, hypernym in enumerate(gold, 1)
    ]
    return Dataset(examples, labels(examples), judge, unit_is_query=True)


def _uninflected(word: str, gold: Sequence[str]) -> str:
    """The gold answer that the word is a form of, or else the word."""
    return next((form for form in hierarchy().base_forms(word) if form in gold), word)
