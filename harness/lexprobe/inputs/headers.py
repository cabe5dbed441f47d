"""Finding the table in a file: its delimiter or sheet, its header if it has one, and its rows."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from lexprobe.errors import LexprobeError
from lexprobe.inputs.cells import Row, Sheet, is_comment, is_total
from lexprobe.inputs.numbers import is_number
from lexprobe.inputs.text import excerpt, report, tidy
from lexprobe.progress import notice
from lexprobe.words import fold

HEADER_WITHIN = 30

Layout = Mapping[str, Sequence[int]]
"""Each role's columns: none for an optional role that the table lacks, and perhaps several for answers."""

_NAME = re.compile(r"(?i)(?!(nan?|n/a|null|none|inf)$)[^\W\d]")
_USUAL_HEADER = re.compile(
    "(term|answer|word|w|query|gold|label|category|class|concept|hyponym|hypernym|synonym|child|parent"
    "|source|target)[s12ab]?"
)


@dataclass(frozen=True)
class Table:
    path: Path
    sheet: Sheet
    header: Sequence[str]
    """Empty in a table without one."""
    rows: Sequence[Row]
    width: int

    def find(self, name: str) -> int | None:
        """The column with this header, or else with this number from 1."""
        columns = columns_named(self.header, name)
        if len(columns) > 1:
            raise LexprobeError(
                f"{self.path} has more than one column headed {name!r}. Rename or remove one."
            )
        if columns:
            return columns[0]
        return int(name) - 1 if is_position(name) and int(name) <= self.width else None

    def key(self, column: int) -> str:
        return header_key(self.header[column]) if column < len(self.header) else ""

    def name(self, column: int) -> str:
        """What a user would type for the column: its header, or else its number."""
        return tidy(self.header[column]) if self.key(column) else str(column + 1)


def header_key(header: str) -> str:
    """A header without what people vary: case, spaces, _ and -, and the # of a commented one."""
    return re.sub(r"[\s_-]", "", fold(tidy(header))).lstrip("#")


def is_position(name: str) -> bool:
    return bool(re.fullmatch("[1-9][0-9]{0,2}", name))


def columns_named(header: Sequence[str], name: str, *, numbered: bool = False) -> list[int]:
    """The columns with this header, or else its plural. With `numbered`, `answer 2` counts as `answer`."""
    wanted, keys = header_key(name), [header_key(cell) for cell in header]
    pattern = re.escape(wanted) + (r"(\.?[0-9]{1,3})?" if numbered and not wanted[-1].isdigit() else "")
    singular = [column for column, key in enumerate(keys) if re.fullmatch(pattern, key)]
    return singular or [column for column, key in enumerate(keys) if key == wanted + "s"]


def table_with_header(path: Path, sheets: Sequence[Sheet], names: Sequence[str]) -> Table | None:
    """The table below the first row that has all these headers."""
    found = [(sheet, row) for sheet in sheets if (row := _header_row(sheet, names)) is not None]
    if not found:
        return None
    sheet, row = found[0]
    if others := ", ".join(repr(other.title) for other, _ in found[1:] if other.title):
        notice(f"{path}: reading the sheet {sheet.title!r} and not {others}. Move one first to read it.")
    header = sheet.rows[row].cells
    return _table(path, sheet, header, sheet.all_rows()[row + 1 :], len(header))


def _header_row(sheet: Sheet, names: Sequence[str]) -> int | None:
    for row, (_, cells) in enumerate(sheet.rows[:HEADER_WITHIN]):
        if all(columns_named(cells, name, numbered=place == 1) for place, name in enumerate(names)):
            return row
    return None


def table_by_position(path: Path, sheets: Sequence[Sheet], columns: Sequence[int]) -> Table:
    """The table whose words are in these columns. Its rows show whether the first of them is a header."""
    sheet = _likeliest(path, sheets)
    rows = sheet.all_rows()
    width = _usual_width(sheet)[1] if sheet.delimiter else max((len(row.cells) for row in rows), default=0)
    filled = [
        row
        for row in rows
        if all(map(row.cell, columns)) and not is_comment(row.cells[0]) and not is_total(row.cells)
    ]
    if not filled or not _is_header(filled[0], filled[1:], columns):
        return _table(path, sheet, [], rows, width)
    line, header = filled[0]
    report(path, [(line, "this row is taken as the header.")])
    return _table(path, sheet, header, [row for row in rows if row.line > line], len(header))


def _is_header(first: Row, others: Sequence[Row], columns: Sequence[int]) -> bool:
    """Whether it has the usual names for the words, or a name above a column of numbers or truth values."""
    if all(_USUAL_HEADER.fullmatch(header_key(first.cell(column))) for column in columns):
        return True

    def is_value(cell: str) -> bool:
        return is_number(cell) or cell.lower() in ("true", "false", "yes", "no")

    named = [
        column
        for column, cell in enumerate(map(str.strip, first.cells))
        if column not in columns and _NAME.match(cell) and not is_value(cell)
    ]
    return any(2 * sum(is_value(row.cell(at)) for row in others) > len(others) for at in named)


def _table(path: Path, sheet: Sheet, header: Sequence[str], rows: Sequence[Row], width: int) -> Table:
    if sheet.title is not None:  # A workbook's cells can't slip into the wrong column, so any width will do.
        width = max([width, *(len(row.cells) for row in rows)])
    return Table(path, sheet, header, rows, width)


def _likeliest(path: Path, sheets: Sequence[Sheet]) -> Sheet:
    """A workbook's first sheet, or the text as split by the delimiter that fits the most rows."""
    first = sheets[0]
    if first.title is not None:
        return first
    # A word may hold any other delimiter, as "Paris, Texas" does, but never a tab.
    if first.delimiter == "\t" and (
        path.suffix.lower() == ".tsv" or 2 * sum(bool(row.cell(1)) for row in first.rows) > len(first.rows)
    ):
        return first

    def fit(sheet: Sheet) -> tuple[int, int]:
        # Of two marks that fit every row, the later on the line divides answers.
        return _usual_width(sheet)[0], -sum(len(row.cells[0]) for row in sheet.rows)

    return max(sheets, key=fit)


def _usual_width(sheet: Sheet) -> tuple[int, int]:
    """How many rows share the commonest width, and that width."""
    widths = Counter(len(cells) for _, cells in sheet.rows if len(cells) > 1 and not is_comment(cells[0]))
    return max(((count, width) for width, count in widths.items()), default=(0, 1))


def no_header(path: Path, sheets: Sequence[Sheet], names: Sequence[str]) -> LexprobeError:
    if damaged := next((sheet.error for sheet in sheets if sheet.title and sheet.error), None):
        return damaged
    head = max(sheets, key=_usual_width).rows[:HEADER_WITHIN]
    filled = [list(filter(str.strip, cells)) for _, cells in head if not is_comment(cells[0])]
    first = max(filled, key=lambda cells: sum(not is_number(cell) for cell in cells), default=None)
    return LexprobeError(
        f"{path} has no header with the columns {', '.join(names)}."
        + (f" Its header seems to be {excerpt(', '.join(first))}." if first else "")
        + " Name yours in that order with --columns (in a task.yaml, `columns`), or number them, as in"
        " --columns 1,2, if there is no header."
    )
