"""The cells of a table, by the role of their column: a term, an answer, a score."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lexprobe.errors import LexprobeError
from lexprobe.inputs.cells import TOTAL, Row, Sheet, cell_text, is_comment, is_total
from lexprobe.inputs.headers import (
    Layout,
    Table,
    columns_named,
    header_key,
    is_position,
    no_header,
    table_by_position,
    table_with_header,
)
from lexprobe.inputs.numbers import is_number
from lexprobe.inputs.row_choice import keep_true_rows
from lexprobe.inputs.sheets import DELIMITERS, read_sheets
from lexprobe.inputs.text import Finding, excerpt, fault, report
from lexprobe.progress import notice
from lexprobe.words import is_capitalised


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    columns: Sequence[str] | None = None,
    *,
    true_rows: bool = False,
) -> list[Row]:
    """The rows that have all `required` cells, each once, with the cells in the order of the roles.

    `columns` gives the file's own headers for the roles, or their positions from 1.
    With `true_rows`, the first two roles are a pair of words, and pairs that are marked false are left out.
    """
    names = column_names(path, columns or required, required, optional)
    table = find_table(path, read_sheets(path), names[: len(required)])
    layout = find_layout(table, names, [*required, *optional])
    table = data_rows(table, layout)
    if true_rows:
        table, layout = keep_true_rows(table, layout, where=None)
    return read_cells(table, layout, required)


def column_names(
    path: Path, columns: Sequence[str], required: Sequence[str], optional: Sequence[str]
) -> list[str]:
    names = [name.strip() for name in columns]
    distinct = {header_key(name) for name in names} - {""}
    if not len(required) <= len(names) <= len(required) + len(optional) or len(distinct) < len(names):
        wanted = ", ".join([*required, *(f"optionally {role}" for role in optional)])
        raise LexprobeError(f"{path}: the columns {','.join(names)} must be different names for {wanted}.")
    return names


def find_table(path: Path, sheets: Sequence[Sheet], names: Sequence[str]) -> Table:
    if all(map(is_position, names)):
        return table_by_position(path, sheets, [int(name) - 1 for name in names[:2]])
    if table := table_with_header(path, sheets, [name for name in names if not is_position(name)]):
        return table
    raise no_header(path, sheets, names)


def find_layout(table: Table, names: Sequence[str], roles: Sequence[str]) -> Layout:
    """`names` are given for the first roles. Unless they are numbers, the rest go by their own names."""
    layout: dict[str, list[int]] = {}
    for role, name in zip(roles, [*names, *roles[len(names) :]], strict=True):
        if len(layout) >= len(names) and all(map(is_position, names)):
            layout[role] = []
        elif role == "answer" and not is_position(name):
            layout[role] = columns_named(table.header, name, numbered=True)
        else:
            layout[role] = [] if (column := table.find(name)) is None else [column]
        if len(layout) <= len(names) and not layout[role]:
            known = ", ".join(map(table.name, range(table.width)))
            raise LexprobeError(f"{table.path} has no column {name}. Its columns are {excerpt(known)}.")
    return layout


def data_rows(table: Table, layout: Layout) -> Table:
    """The table without its comments, totals and repeated headers."""
    first, second, *_ = (columns[0] for columns in layout.values() if columns)
    read = {column for columns in layout.values() for column in columns}
    rows = []
    findings: list[Finding] = []
    for row in table.rows:
        if is_comment(row.cells[0]):
            if not (row.cell(first) and row.cell(second)) or len(row.cells) > table.width:
                continue
            if 0 in read or not table.key(0):
                findings.append((row.line, "this row starts with #, and is left out as a comment."))
                continue
            findings.append((row.line, "this row starts with #, but is read since it fills the columns."))
        if row.cells == table.header:
            findings.append((row.line, "this row is a header, and is left out."))
        elif _is_total(row, row is table.rows[-1], first, second):
            findings.append((row.line, "this row is a total, and is left out."))
        else:
            _check_split(table, row, first, read)
            rows.append(row)
    if rows and TOTAL.match(label := rows[-1].cell(0)) and is_capitalised(label):
        findings.append((rows[-1].line, f"{excerpt(label)} is read as a word. If it is a total, remove it."))
    report(table.path, findings)
    return replace(table, rows=rows)


def _is_total(row: Row, is_last: bool, first: int, second: int) -> bool:
    """Whether a label such as Total stands beside no word. Above the last row, it needs a capital."""
    label = row.cell(0) or row.cell(first)
    if not TOTAL.match(label) or not (is_last or is_capitalised(label)):
        return False
    words = [cell for cell in (row.cell(first), row.cell(second)) if cell and cell != label]
    return is_total([label, *words]) if words else is_capitalised(label)


def _check_split(table: Table, row: Row, first: int, read: set[int]) -> None:
    line, cells = row
    if len(cells) > table.width and any(map(str.strip, cells[table.width :])):
        last = table.width - 1
        # The last column may be a list of numbers, such as each rater's, unless a comma could have split one.
        is_list = last not in read and all(is_number(cell) for cell in cells[last:] if cell)
        if not is_list or table.sheet.delimiter == ",":
            raise fault(
                table.path,
                line,
                f"this row has more cells than the table's {table.width} columns. Put double quotes round"
                " a cell that holds the delimiter, such as a list of answers or a decimal comma.",
            )
    # Two stray quotes make one cell of all the rows between them. A note may well have commas and lines.
    for column, cell in enumerate(cells if table.sheet.delimiter else ()):
        if "\n" in cell and any(mark in cell for mark in (DELIMITERS if column == first else "\t")):
            raise fault(
                table.path, line, 'a " opens a cell that runs on over the next rows. Remove or close it.'
            )


def read_cells(table: Table, layout: Layout, required: Sequence[str]) -> list[Row]:
    """Each complete row once. Answers that fill several columns or lines come back on a line each."""
    path = table.path
    if len(answers := layout.get("answer", ())) > 1:
        notice(f"{path}: reading answers from {excerpt(', '.join(map(table.name, answers)))}.")
    first_lines: dict[tuple[str, ...], int] = {}
    empty: list[Finding] = []
    repeated: list[Finding] = []
    for row in table.rows:
        cells = tuple([_value(path, row, role, columns) for role, columns in layout.items()])
        if "" in cells[: len(required)]:
            if not cells[0] and cells[1]:  # this may mean "as above", and it may be a slip
                raise fault(path, row.line, f"the {required[0]} cell is empty. Fill it in on every row.")
            empty.append(
                (row.line, f"the {required[cells.index('')]} cell is empty, so the row is left out.")
            )
        elif (first := first_lines.setdefault(cells, row.line)) != row.line:
            repeated.append((row.line, f"this row repeats line {first}, and counts once."))
    for findings in (empty, repeated, _first_stray_cell(table)):
        report(path, findings)
    if not first_lines:
        raise LexprobeError(f"{path} has no complete row of {', '.join(required)}.")
    return [Row(line, cells) for cells, line in first_lines.items()]


def _value(path: Path, row: Row, role: str, columns: Sequence[int]) -> str:
    cells = [row.cells[column] for column in columns if column < len(row.cells)]
    if role == "answer":
        cells = [part for cell in cells for part in (cell.split("\n") if "\n" in cell else [cell])]
    return "\n".join([text for cell in cells if (text := cell_text(path, row.line, cell))])


def _first_stray_cell(table: Table) -> list[Finding]:
    """A cell beyond the last header may be meant as a further answer."""
    headed = max((count for count, name in enumerate(table.header, 1) if name.strip()), default=table.width)
    for line, cells in table.rows if headed < table.width else ():
        if stray := next(filter(str.strip, cells[headed:]), ""):
            return [(line, f"{excerpt(stray)} is in a column with no header, and is not read.")]
    return []
