"""The words behind the ids of stored items, which hold none of a third party's text."""

from contextlib import suppress
from functools import cache

from lexprobe.errors import LexprobeError
from lexprobe.protocols import Evaluation
from lexprobe.scoring.catalog import all_tasks
from lexprobe.scoring.downloads import data_folder


def terms_of(*evaluations: Evaluation) -> dict[str, str]:
    """By id: from the predictions, or else from the task's data where that needs no download."""
    if terms := {p.id: p.term for evaluation in evaluations for p in evaluation.predictions}:
        return terms
    result = evaluations[0].result
    numbered = all(any(map(str.isdigit, item)) for item in evaluations[0].items.ids)
    return _task_terms(result.task, result.split, result.provenance.data_hash) if numbered else {}


@cache
def _task_terms(name: str, split: str, data_hash: str) -> dict[str, str]:
    task = all_tasks().get(name)
    if task and task.data_hash == data_hash and all((data_folder() / s.file).is_file() for s in task.sources):
        with suppress(LexprobeError):
            return {example.id: example.query.shown for example in task.load(split).examples}
    return {}
