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
    if not is_numbered(evaluations[0]):
        return {}
    return _task_terms(result.task, result.split, result.provenance.data_hash)


def is_numbered(evaluation: Evaluation) -> bool:
    """Whether its ids are numbers that stand for words, and not the words themselves."""
    return all(any(map(str.isdigit, item)) for item in evaluation.items.ids)


def fit_to_publish(term: str) -> bool:
    """WordNet's nouns include obscenities and slurs, which a public page must not pick as its examples."""
    from better_profanity import profanity

    return not profanity.contains_profanity(term)


@cache
def _task_terms(name: str, split: str, data_hash: str) -> dict[str, str]:
    task = all_tasks().get(name)
    if task and task.data_hash == data_hash and all((data_folder() / s.file).is_file() for s in task.sources):
        with suppress(LexprobeError):
            return {example.id: example.query.shown for example in task.load(split).examples}
    return {}
