"""Answers against gold: the items from which every metric is computed."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from lexprobe.protocols import Answer
from lexprobe.records import Items, Judgement
from lexprobe.scoring.task import Dataset, Example, TaskSpec
from lexprobe.words import fold, lower

NO_TAG = "none"


def judge(spec: TaskSpec, dataset: Dataset, answers: Sequence[Answer]) -> Items:
    """Judge one answer per example. An example without an answer stays, as a miss."""
    examples = dataset.examples
    if len(answers) != len(examples):
        raise ValueError(f"{len(answers)} answers to the {len(examples)} queries of {spec.name}")
    grouped = any(example.unit is not None for example in examples)
    tags = dict.fromkeys(tag for example in examples for tag in example.tags)
    items = Items(
        ids=[example.id for example in examples],
        answered=[],
        units=[example.unit or example.id for example in examples] if grouped else None,
        tags={tag: [example.tags.get(tag, NO_TAG) for example in examples] for tag in tags},
    )
    if spec.kind == "similarity":
        scores = np.array(answers, dtype=float)
        answered = np.isfinite(scores)
        return items.model_copy(
            update={
                "answered": answered.tolist(),
                "predicted_ranks": _ranks(np.where(answered, scores, -np.inf)),
                "gold_ranks": _ranks([example.rating for example in examples]),
            }
        )
    rankings = [_counted(spec, example, answer) for example, answer in zip(examples, answers, strict=True)]
    judgements = (dataset.judge or judge_as_written)(examples, rankings)
    return items.model_copy(update={"answered": list(map(bool, rankings)), "judgements": judgements})


def judge_as_written(examples: Sequence[Example], answers: Sequence[Answer]) -> dict[str, Judgement]:
    return {"gold": judgement(map(words_of, answers), (example.gold for example in examples))}


def judgement(rankings: Iterable[Iterable[str]], golds: Iterable[Collection[str]]) -> Judgement:
    """Where each ranking has a word of its gold. Repeats are dropped before ranks are counted."""
    hits, sizes = [], []
    for ranking, gold in zip(rankings, map(set, golds), strict=True):
        hits.append([rank for rank, word in enumerate(dict.fromkeys(ranking), 1) if word in gold])
        sizes.append(len(gold))
    return Judgement(hits=hits, gold=sizes)


def words_of(answer: Answer) -> list[str]:
    return [word for word, _ in answer] if isinstance(answer, list) else []


def lower_case(answer: Answer, language: str = "en") -> list[str]:
    return [lower(word, language) for word in words_of(answer)]


def _counted(spec: TaskSpec, example: Example, answer: Answer) -> Answer:
    if not isinstance(answer, list):
        return []
    if spec.kind == "neighbours":
        term = fold(example.query.term, spec.language)
        answer = [entry for entry in answer if fold(entry[0], spec.language) != term]
    return answer[: spec.depth]


def _ranks(values: Iterable[float | None]) -> list[float]:
    from scipy.stats import rankdata  # Takes half a second, which only similarity tasks should pay.

    return [float(rank) for rank in rankdata(list(values))]
