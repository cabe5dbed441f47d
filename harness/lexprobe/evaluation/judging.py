"""From answers to an evaluation, whether a model gave them or a file."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lexprobe.errors import LexprobeError
from lexprobe.evaluation.planning import TaskSplit
from lexprobe.files import file_digest
from lexprobe.inputs.predictions import read_predictions
from lexprobe.protocols import Answer, Evaluation, Prediction
from lexprobe.records import Provenance, Result
from lexprobe.scoring.analysis import analyse
from lexprobe.scoring.judging import judge
from lexprobe.stats.summary import summarise
from lexprobe.submissions.submission import safe_name


def assemble(
    sitting: TaskSplit, answers: Sequence[Answer], tags: Mapping[str, list[str]], **fields: Any
) -> Evaluation:
    """`fields` are those of a Result that don't follow from the answers."""
    spec, dataset = sitting.task.spec, sitting.dataset
    items = judge(spec, dataset, answers)
    items = items.model_copy(update={"tags": {**items.tags, **tags}})
    result = Result(
        task=spec.name,
        split=sitting.split,
        limit=sitting.limit,
        items=len(items.ids),
        headline=spec.headline,
        measures=spec.measures,
        analysis=analyse(dataset.examples, answers) if spec.kind == "hypernyms" else None,
        **vars(summarise(items, spec.measures, spec.headline)),
        **fields,
    )
    return Evaluation(result, items)


def predictions_of(sitting: TaskSplit, answers: Sequence[Answer]) -> list[Prediction]:
    return [
        Prediction(e.id, e.query.shown, e.gold, answer, e.tags)
        for e, answer in sorted(zip(sitting.dataset.examples, answers, strict=True), key=lambda p: p[0].line)
    ]


def _predicted(sitting: TaskSplit, path: Path) -> list[Answer]:
    """An answer per example. The file follows a user's table, whose examples are held sorted."""
    listed = sorted(sitting.dataset.examples, key=lambda example: example.line)
    terms = [example.query.term for example in listed]
    mutual = sitting.task.spec.kind == "neighbours" or set(terms) <= set(sitting.dataset.candidates)
    rankings = read_predictions(path, terms, terms_may_answer=mutual)
    by_id = {example.id: ranking for example, ranking in zip(listed, rankings, strict=True)}
    return [by_id[example.id] for example in sitting.dataset.examples]


def score_predictions(sitting: TaskSplit, path: Path) -> Evaluation:
    task = sitting.task
    if task.spec.kind == "similarity":
        raise LexprobeError(f"{task.spec.name} rates pairs, and a predictions file holds ranked lists.")
    answers = _predicted(sitting, path)
    provenance = Provenance(
        model=path.name,
        model_kind="none",
        revision=file_digest(path),
        task_version=task.spec.version,
        data_hash=task.data_hash,
        method_version=1,
    )
    named = {"submission": safe_name(path.stem), "method": "predictions", "provenance": provenance}
    return assemble(sitting, answers, {}, track="undeclared", vocabulary="open", **named)
