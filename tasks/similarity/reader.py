"""Three tables of rated pairs, each in its own layout."""

from lexprobe.protocols import Query
from lexprobe.scoring.packs import TaskData
from lexprobe.scoring.task import Dataset, Example

WORD_CLASSES = {"A": "adjective", "N": "noun", "V": "verb"}


def read_simlex(data: TaskData) -> Dataset:
    return Dataset(
        [
            _pair(number, first, second, rating, {"word class": WORD_CLASSES[word_class]})
            for number, (first, second, word_class, rating, *_) in enumerate(data.rows("*")[1:], 1)
        ]
    )


def read_wordsim(data: TaskData) -> Dataset:
    return Dataset(
        [
            _pair(number, first, second, rating, {})
            for number, (first, second, rating) in enumerate(data.rows("*")[1:], 1)
        ]
    )


def read_simverb(data: TaskData) -> Dataset:
    return Dataset(
        [
            _pair(number, first, second, rating, {"relation": relation.lower()})
            for number, (first, second, _, rating, relation) in enumerate(data.rows("*"), 1)
        ]
    )


def _pair(number: int, first: str, second: str, rating: str, tags: dict[str, str]) -> Example:
    return Example(str(number), Query(first, other=second), rating=float(rating), tags=tags)
