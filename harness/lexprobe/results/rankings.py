"""A run's answers in the formats of other scorers, and as a spreadsheet."""

import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from lexprobe.files import replacing, write_atomically
from lexprobe.protocols import Evaluation, Prediction
from lexprobe.rendering.tables import as_csv, printable
from lexprobe.results.answers import answers_table
from lexprobe.scoring.judging import words_of

_NOT_IN_TREC = re.compile(r"[\s%]")


def write_rankings(folder: Path, evaluation: Evaluation) -> None:
    write_atomically(folder / "answers.csv", as_csv(answers_table(evaluation)))
    if not any(isinstance(prediction.answer, list) for prediction in evaluation.predictions):
        return
    writers: dict[str, Callable[[Prediction], str]] = {
        "semeval.txt": _semeval_line,
        "run.trec": lambda prediction: _trec_run(prediction, _token(evaluation.result.method)),
        "qrels.trec": _trec_qrels,
    }
    for name, lines in writers.items():
        with replacing(folder / name) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            file.writelines(map(lines, evaluation.predictions))


def _semeval_line(prediction: Prediction) -> str:
    """The answers between tabs; an empty line for no answer."""
    words = [word if word.isprintable() else printable(word) for word in words_of(prediction.answer)]
    return "\t".join(words) + "\n"


def _trec_run(prediction: Prediction, tag: str) -> str:
    # trec_eval sorts by score and breaks ties its own way, so the score written is the rank, counted down.
    query, words = _token(prediction.id), dict.fromkeys(map(_token, words_of(prediction.answer)))
    top = len(words) + 1
    return "".join([f"{query} Q0 {word} {rank} {top - rank} {tag}\n" for rank, word in enumerate(words, 1)])


def _trec_qrels(prediction: Prediction) -> str:
    query = _token(prediction.id)
    return "".join([f"{query} 0 {word} 1\n" for word in dict.fromkeys(map(_token, prediction.gold))])


@lru_cache(maxsize=1 << 16)
def _token(text: str) -> str:
    """TREC's fields are divided by white space, so "ice cream" becomes ice%20cream."""
    return _NOT_IN_TREC.sub(lambda match: "%" + match[0].encode().hex("%").upper(), text) or "%"
