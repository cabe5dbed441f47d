"""The three bundled tasks."""

from collections.abc import Sequence

from lexprobe.protocols import Answer, Query
from lexprobe.records import Judgement
from lexprobe.scoring.judging import judgement, word_lists
from lexprobe.scoring.packs import TaskData
from lexprobe.scoring.task import Dataset, Example
from lexprobe_tasks.protocols import battig, semeval
from lexprobe_tasks.wordnet.bundle import read_bundled

RELATIONS = ("synonym", "hypernym", "hyponym", "co-hyponym")


def read_neighbours(data: TaskData) -> Dataset:
    content = read_bundled(data.path("*/neighbours.json.xz"))
    rows = {row["term"]: row for row in content[data.split]}

    def judge(examples: Sequence[Example], answers: Sequence[Answer]) -> dict[str, Judgement]:
        rankings = [list(dict.fromkeys(words)) for words in word_lists(answers)]
        judgements = {"gold": judgement(rankings, (example.gold for example in examples))}
        for relation in RELATIONS:
            # A relation's hits are among the gold ones, which are far fewer than the answers.
            golds = [set(rows[example.id][relation].split()) for example in examples]
            hits = [
                [rank for rank in ranks if ranking[rank - 1] in gold]
                for ranks, ranking, gold in zip(judgements["gold"].hits, rankings, golds, strict=True)
            ]
            judgements[relation] = Judgement(hits=hits, gold=list(map(len, golds)))
        return judgements

    examples = [
        Example(
            id=term,
            query=Query(term),
            gold=tuple(dict.fromkeys(" ".join(row[relation] for relation in RELATIONS).split())),
            tags={"frequency": row["frequency"]},
        )
        for term, row in rows.items()
    ]
    return Dataset(examples, content["candidates"], judge)


def read_categories(data: TaskData) -> Dataset:
    examples = [
        battig.member(word, word, row["label"], row["label"], row["form"])
        for row in read_bundled(data.path("*/categories.json.xz"))[data.split]
        for word in row["members"]
    ]
    return Dataset(examples, battig.labels(examples), battig.judge)


def read_hypernyms(data: TaskData) -> Dataset:
    content = read_bundled(data.path("*/hypernyms.json.xz"))

    def terms(split: str) -> list[Example]:
        return [semeval.term(row["term"], row["term"], row["entity"], row["gold"]) for row in content[split]]

    return semeval.dataset(terms(data.split), content["candidates"], training=lambda: terms("dev"))
