"""Tables of rated pairs, each in its own layout."""

import csv
from collections.abc import Callable

from lexprobe.protocols import Query
from lexprobe.scoring.packs import TaskData
from lexprobe.scoring.task import Dataset, Example

WORD_CLASSES = {"A": "adjective", "N": "noun", "V": "verb"}


def read_simlex(data: TaskData) -> Dataset:
    return _dataset(data.rows("*")[1:], 3, lambda row: {"word class": WORD_CLASSES[row[2]]})


def read_multisimlex(data: TaskData) -> Dataset:
    ratings = {row["ID"]: row["ENG"] for row in csv.DictReader(data.lines("*/scores.csv"))}
    rows = [
        [row["ENG 1"].strip(), row["ENG 2"].strip(), ratings[row["ID"]], row["PoS"]]
        for row in csv.DictReader(data.lines("*/translation.csv"))
    ]
    return _dataset(rows, 2, lambda row: {"word class": row[3].removesuffix("s")})


def read_wordsim(data: TaskData) -> Dataset:
    return _dataset(data.rows("*")[1:], 2, lambda row: {})


def read_simverb(data: TaskData) -> Dataset:
    return _dataset(data.rows("*"), 3, lambda row: {"relation": row[4].lower()})


def _dataset(rows: list[list[str]], column: int, tags: Callable[[list[str]], dict[str, str]]) -> Dataset:
    """Each row has its two words first, and its rating in `column`."""
    examples = [
        Example(str(number), Query(row[0], other=row[1]), rating=float(row[column]), tags=tags(row))
        for number, row in enumerate(rows, 1)
    ]
    return Dataset(examples)
