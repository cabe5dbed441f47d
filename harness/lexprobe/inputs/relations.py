"""A table of related words, as `extract` writes and `inject` reads."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from lexprobe.files import write_atomically
from lexprobe.inputs.cells import escape
from lexprobe.inputs.numbers import read_numbers
from lexprobe.inputs.tables import read_table
from lexprobe.inputs.text import Finding, report


@dataclass(frozen=True, slots=True)
class Relation:
    word1: str
    word2: str
    score: float | None = None


def read_relations(path: Path, columns: Sequence[str] | None = None) -> list[Relation]:
    """Each pair once, with its highest score, sorted so that the order of rows can't affect training."""
    path = Path(path)
    rows = read_table(path, ("word1", "word2"), ("score",), columns, true_rows=True)
    scores = read_numbers(path, {line: score for line, (_, _, score) in rows if score})
    report(path, [(line, "the score cell is empty.") for line, _ in rows if scores and line not in scores])
    lines: dict[tuple[str, str], int] = {}
    repeated: list[Finding] = []
    for line, (word1, word2, _) in rows:
        if (other := lines.setdefault((word1, word2), line)) != line:
            repeated.append((line, f"this pair is also on line {other}, and counts once."))
            lines[word1, word2] = max(other, line, key=lambda at: scores.get(at, float("-inf")))
    report(path, repeated)
    return [Relation(*pair, scores.get(lines[pair])) for pair in sorted(lines)]


def write_relations(path: Path, relations: Sequence[Relation]) -> None:
    scored = any(relation.score is not None for relation in relations)
    rows = [(r.word1, r.word2, "" if r.score is None else f"{r.score:.3g}") for r in relations]
    write_table(path, [row if scored else row[:2] for row in [("word1", "word2", "score"), *rows]])


def write_table(path: Path, rows: Iterable[Sequence[str]]) -> None:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(escape, row) for row in rows)
    write_atomically(path, text.getvalue())
