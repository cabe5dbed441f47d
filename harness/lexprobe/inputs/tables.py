"""The named columns of a table, wherever its header stands and whatever divides its cells."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lexprobe.errors import LexprobeError
from lexprobe.inputs.cells import cell_text
from lexprobe.inputs.headers import Layout, find_layout, header_key
from lexprobe.inputs.sheets import DELIMITERS
from lexprobe.inputs.text import Finding, excerpt, fault, is_comment, report
from lexprobe.progress import notice


class Row(NamedTuple):
    line: int
    cells: tuple[str, ...]
    """In the order asked for. An optional column that the table lacks is empty."""


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    columns: Sequence[str] | None = None,
    *,
    several: str | None = None,
) -> list[Row]:
    """The rows that have all `required` cells, each once.

    `columns` gives the file's own headers for `required` and then `optional`, or their positions from 1
    in a file with no header. The role `several` may fill several lines of a cell, or several numbered
    columns; its values come back on a line each.
    """
    roles = [*required, *optional]
    layout = _layout(path, required, optional, columns, several)
    headed = max((at for at, name in enumerate(layout.header, 1) if name.strip()), default=0)
    first_lines: dict[tuple[str, ...], int] = {}
    empty: list[Finding] = []
    repeated: list[Finding] = []
    unheaded: list[Finding] = []
    for line, raw in layout.body:
        if is_comment(raw[0]):
            continue
        _check_split(path, line, raw, layout)
        cells = tuple(
            _value(path, line, [raw[at] for at in positions if at < len(raw)], role == several)
            for role, positions in zip(roles, layout.positions, strict=True)
        )
        if headed and (stray := next(filter(str.strip, raw[headed:]), "")):  # it may be a further answer
            unheaded.append((line, f"{excerpt(stray)} is in a column with no header, and is not read."))
        if "" in cells[: len(required)]:
            if not cells[0] and cells[1]:  # this may mean "as above", and it may be a slip
                raise fault(path, line, f"the {roles[0]} cell is empty. Fill it in on every row.")
            empty.append((line, f"the {roles[cells.index('')]} cell is empty, so the row is left out."))
        elif raw == layout.header or (not first_lines and _is_header(cells, required)):
            repeated.append((line, "this row is a header, and is left out."))
        elif (first := first_lines.setdefault(cells, line)) != line:
            repeated.append((line, f"this row repeats line {first}, and counts once."))
    for findings in (empty, repeated, unheaded[:1]):
        report(path, findings)
    if not first_lines:
        raise LexprobeError(f"{path} has no complete row of {', '.join(required)}.")
    return [Row(line, cells) for cells, line in first_lines.items()]


def _layout(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str],
    columns: Sequence[str] | None,
    several: str | None,
) -> Layout:
    roles = [*required, *optional]
    given = [name.strip() for name in columns or required]
    distinct = {header_key(name) for name in given} - {""}
    if not len(required) <= len(given) <= len(roles) or len(distinct) < len(given):
        wanted = ", ".join([*required, *(f"optionally {role}" for role in optional)])
        raise LexprobeError(f"{path}: the columns {','.join(given)} must be different names for {wanted}.")
    layout = find_layout(path, given, roles[len(given) :], given[roles.index(several)] if several else None)
    for role, positions in zip(roles, layout.positions, strict=True):
        if len(positions) > 1:
            notice(
                f"{path}: reading {role}s from {excerpt(', '.join(layout.header[at] for at in positions))}."
            )
    return layout


def _check_split(path: Path, line: int, raw: Sequence[str], layout: Layout) -> None:
    if any(map(str.strip, raw[layout.width :])):
        raise fault(
            path,
            line,
            f"this row has more cells than the table's {layout.width} columns. Put double quotes round"
            " a cell that holds the delimiter, such as a list of answers or a decimal comma.",
        )
    # Two stray quotes make one cell of all the rows between them. A note may well have commas and lines.
    for at, cell in enumerate(raw if layout.sheet is None else ()):
        if "\n" in cell and any(
            mark in cell for mark in (DELIMITERS if [at] == layout.positions[0] else "\t")
        ):
            raise fault(path, line, 'a " opens a cell that runs on over the next rows. Remove or close it.')


def _value(path: Path, line: int, cells: Sequence[str], several: bool) -> str:
    if several:
        cells = [part for cell in cells for part in (cell.split("\n") if "\n" in cell else [cell])]
    return "\n".join([text for cell in cells if (text := cell_text(path, line, cell))])


def _is_header(cells: Sequence[str], names: Sequence[str]) -> bool:
    return all(header_key(cell) == name for cell, name in zip(cells, names, strict=False))
