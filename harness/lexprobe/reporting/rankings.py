"""A run's answers in the formats of other scorers, and as a spreadsheet."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from lexprobe.files import write_atomically
from lexprobe.protocols import Outcome, Ranking, Reply
from lexprobe.reporting.answers import answers_table
from lexprobe.reporting.tables import as_csv

_BREAKS = re.compile(r"[\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_NOT_IN_TREC = re.compile(r"[\s%]")


def write_rankings(folder: Path, outcome: Outcome) -> None:
    write_atomically(folder / "answers.csv", as_csv(answers_table(outcome)))
    if any(isinstance(reply.answer, list) for reply in outcome.replies):
        write_atomically(folder / "semeval.txt", "".join(semeval_lines(outcome.replies)))
        write_atomically(folder / "run.trec", "".join(trec_run(outcome.replies, outcome.result.method)))
        write_atomically(folder / "qrels.trec", "".join(trec_qrels(outcome.replies)))


def semeval_lines(replies: Sequence[Reply]) -> Iterator[str]:
    """A line per query with its answers between tabs; an empty line for no answer."""
    for reply in replies:
        yield "\t".join(_BREAKS.sub(" ", word) for word, _ in _ranking(reply)) + "\n"


def trec_run(replies: Sequence[Reply], name: str) -> Iterator[str]:
    # trec_eval sorts by score and breaks ties its own way, so the score written is the rank, counted down.
    tag = _token(name)
    for reply in replies:
        query, words = _token(reply.id), dict.fromkeys(word for word, _ in _ranking(reply))
        for rank, word in enumerate(words, start=1):
            yield f"{query} Q0 {_token(word)} {rank} {len(words) - rank + 1} {tag}\n"


def trec_qrels(replies: Sequence[Reply]) -> Iterator[str]:
    for reply in replies:
        for word in dict.fromkeys(reply.gold):
            yield f"{_token(reply.id)} 0 {_token(word)} 1\n"


def _ranking(reply: Reply) -> Ranking:
    return reply.answer if isinstance(reply.answer, list) else []


def _token(text: str) -> str:
    """TREC's fields are divided by white space, so "ice cream" becomes ice%20cream."""
    if text.isalnum():
        return text
    return _NOT_IN_TREC.sub(lambda match: "%" + match[0].encode().hex("%").upper(), text) or "%"
