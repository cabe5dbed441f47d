"""Ranked answers made elsewhere, in SemEval's format: a line per query, with tabs between answers."""

import re
from pathlib import Path

from lexprobe.errors import LexprobeError
from lexprobe.inputs.text import excerpt, fault, read_lines, tidy
from lexprobe.protocols import Ranking


def read_predictions(path: Path, expected_lines: int) -> list[Ranking]:
    """A ranking per line, with each answer scored by minus its rank. An empty line is no answer."""
    path = Path(path)
    lines = read_lines(path)
    if len(lines) != expected_lines:
        raise LexprobeError(
            f"{path} has {len(lines):,} lines, but the task has {expected_lines:,} queries. Give one line per"
            " query, in the task's order, with no header. An empty line is a query without an answer."
        )
    rows = [[answer for cell in line.split("\t") if (answer := _unquoted(tidy(cell)))] for line in lines]
    if all(len(row) <= 1 for row in rows):
        lists = [(line, row[0]) for line, row in enumerate(rows, 1) if row and re.search("[,;|]", row[0])]
        if 2 * len(lists) > sum(map(len, rows)):
            line, text = lists[0]
            raise fault(path, line, f"{excerpt(text)} would be one answer. Put tabs between answers.")
    return [[(answer, -float(rank)) for rank, answer in enumerate(row, 1)] for row in rows]


def _unquoted(cell: str) -> str:
    """Undo a spreadsheet's quoting. A CSV reader would let one stray quote swallow the lines after it."""
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', cell)
    return quoted[1].replace('""', '"') if quoted else cell
