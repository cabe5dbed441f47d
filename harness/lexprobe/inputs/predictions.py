"""Ranked answers made elsewhere, in SemEval's format: a line per query, with tabs between answers."""

import re
from collections.abc import Sequence
from pathlib import Path

from lexprobe.errors import LexprobeError
from lexprobe.inputs.cells import cell_text, quoted_list
from lexprobe.inputs.sheets import is_workbook, read_sheets
from lexprobe.inputs.text import excerpt, read_lines, report
from lexprobe.inputs.totals import is_total
from lexprobe.progress import notice
from lexprobe.protocols import Ranking
from lexprobe.words import fold

_QUOTED = r'"((?:[^"]|"")*+)"'


def read_predictions(path: Path, terms: Sequence[str], *, terms_may_answer: bool = False) -> list[Ranking]:
    """A ranking for each of `terms`, with each answer scored by minus its rank. An empty line is no answer.

    A first column that holds the terms is refused, unless `terms_may_answer`, as they may among neighbours.
    """
    path = Path(path)
    cells = _workbook_rows(path) if is_workbook(path) else _text_rows(path)
    if len(cells) != len(terms):
        raise LexprobeError(
            f"{path} has {len(cells):,} lines, but the task has {len(terms):,} queries. Give one line per"
            " query, in the task's order, with no header. An empty line is a query without an answer."
        )
    rows = [
        [answer for cell in row if (answer := cell_text(path, line, cell))]
        for line, row in enumerate(cells, 1)
    ]
    if rows and is_total(rows[-1]):
        report(path, [(len(rows), f"this looks like a total, but is read as the answers to {terms[-1]!r}.")])
    firsts = sorted(fold(row[0]) for row in rows if row)
    if len(terms) > 1 and not terms_may_answer and firsts == sorted(map(fold, terms)):
        raise LexprobeError(
            f"{path}: the lines start with the queries themselves, which would count as their first answers."
            " Remove that column, and keep the lines in the task's order."
        )
    return [[(answer, -float(rank)) for rank, answer in enumerate(row, 1)] for row in rows]


def _workbook_rows(path: Path) -> list[list[str]]:
    rows = {line: list(cells) for line, cells in read_sheets(path)[0].all_rows()}
    return [rows.get(line, []) for line in range(1, max(rows, default=0) + 1)]


def _text_rows(path: Path) -> list[list[str]]:
    lines = read_lines(path)
    lists = {line: words for line in lines if (words := quoted_list(line.strip())) is not None}
    delimiter = _delimiter(path, ["" if line in lists else line for line in lines])
    return [lists[line] if line in lists else _split(line, delimiter) for line in lines]


def _delimiter(path: Path, lines: Sequence[str]) -> str:
    """Tabs, unless there are none and another mark is in most lines, or in any line of a .csv."""
    if any("\t" in line for line in lines):
        return "\t"
    unquoted = [re.sub(_QUOTED, "_", line) for line in lines]
    holders = {mark: [at for at, line in enumerate(unquoted) if mark in line] for mark in ";,|"}
    mark = max(holders, key=lambda mark: len(holders[mark]))
    if not holders[mark]:
        return "\t"
    if path.suffix.lower() == ".csv" or 2 * len(holders[mark]) > sum(bool(line.strip()) for line in lines):
        notice(f"{path} has no tabs, so {mark!r} is taken to divide answers.")
        return mark
    first = holders[mark][0]
    report(path, [(first + 1, f"{excerpt(lines[first])} is one answer. Tabs divide answers.")])
    return "\t"


def _split(line: str, delimiter: str) -> list[str]:
    """Undoes a spreadsheet's quoting. A CSV reader would let one stray quote swallow the answers after it."""
    mark = re.escape(delimiter)
    cells = re.findall(rf" *{_QUOTED} *(?:{mark}|$)|([^{mark}]+)", line)
    return [quoted.replace('""', '"') or plain for quoted, plain in cells]
