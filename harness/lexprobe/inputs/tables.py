"""The named columns of a table, wherever its header stands and whatever divides its cells."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from lexprobe.errors import LexprobeError
from lexprobe.inputs.sheets import MAX_COLUMNS, NotText, Sheet, read_sheets
from lexprobe.inputs.text import Finding, excerpt, fault, report, tidy
from lexprobe.progress import notice

HEADER_WITHIN = 30


class Row(NamedTuple):
    line: int
    cells: tuple[str, ...]
    """In the order asked for. An optional column that the table lacks is empty."""


@dataclass(frozen=True)
class _Layout:
    title: str | None
    header: list[str]
    """Empty in a table without one."""
    width: int
    positions: list[int | None]
    body: Iterator[tuple[int, list[str]]]


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    columns: Sequence[str] | None = None,
    *,
    multiline: str | None = None,
) -> list[Row]:
    """The rows that have all `required` cells, each once.

    `columns` gives the file's own headers for `required` and then `optional`, or their positions from 1
    in a file with no header. Only the column `multiline` may hold line breaks, which it keeps.
    """
    roles = [*required, *optional]
    given = [name.strip() for name in columns or required]
    if not len(required) <= len(given) <= len(roles) or len({_key(name) for name in given} - {""}) < len(
        given
    ):
        wanted = ", ".join([*required, *(f"optionally {role}" for role in optional)])
        raise LexprobeError(f"{path}: the columns {','.join(given)} must be different names for {wanted}.")
    layout = _find_layout(path, given, roles[len(given) :])
    first_lines: dict[tuple[str, ...], int] = {}
    empty: list[Finding] = []
    repeated: list[Finding] = []
    for line, raw in layout.body:
        if raw[0].startswith("# "):
            continue
        if any(map(str.strip, raw[layout.width :])):
            raise fault(
                path,
                line,
                f"this row has more cells than the table's {layout.width} columns. Put double quotes round"
                " a cell that holds the delimiter, such as a list of answers or a decimal comma.",
            )
        cells = tuple(
            "" if at is None else _cell(path, line, raw[at] if at < len(raw) else "", role == multiline)
            for role, at in zip(roles, layout.positions, strict=True)
        )
        if "" in cells[: len(required)]:
            if not cells[0] and cells[1]:  # merged cells look like this, and so does a slip
                raise fault(path, line, f"the {roles[0]} cell is empty. Fill it in on every row.")
            empty.append((line, f"the {roles[cells.index('')]} cell is empty, so the row is left out."))
        elif raw == layout.header:
            repeated.append((line, "the header is repeated, and left out."))
        elif (first := first_lines.setdefault(cells, line)) != line:
            repeated.append((line, f"this row repeats line {first}, and counts once."))
    report(path, empty)
    report(path, repeated)
    if not first_lines:
        raise LexprobeError(f"{path} has no complete row of {', '.join(required)}.")
    return [Row(line, cells) for cells, line in first_lines.items()]


def _cell(path: Path, line: int, text: str, multiline: bool) -> str:
    if isinstance(text, NotText):
        raise fault(
            path, line, f"a cell holds the date or error {text}. Format it as text and type it again."
        )
    if multiline and "\n" in text:
        return "\n".join(filter(None, map(tidy, text.split("\n"))))
    return tidy(text)


def _key(header: str) -> str:
    """A header without what people vary: case, spaces, _ and -, and the # of a commented one."""
    return re.sub(r"[\s_-]", "", tidy(header).casefold()).lstrip("#")


def _find_layout(path: Path, given: Sequence[str], optional: Sequence[str]) -> _Layout:
    numbered = all(re.fullmatch("[1-9][0-9]{0,2}", name) for name in given)
    layouts: list[_Layout] = []
    widest: list[str] = []
    for sheet in read_sheets(path):
        try:
            for line, cells in islice(sheet.rows, HEADER_WITHIN):
                widest = max(widest, cells, key=len)
                find = _by_position if numbered else _by_header
                if layout := find(sheet, line, cells, given, optional):
                    break
            else:
                continue
        except LexprobeError:
            if sheet.title is not None:
                raise
            continue  # quotes make no sense under the wrong delimiter
        layouts.append(layout)
        if sheet.title is None:
            break
    if not layouts:
        found = f"Its columns seem to be {excerpt(', '.join(widest))}" if widest else "It has no rows to read"
        raise LexprobeError(
            f"{path} has no {'columns' if numbered else 'header with the columns'} {', '.join(given)}."
            f" {found}. Name yours in that order with --columns (in a task.yaml, `columns`), or number"
            " them, as in --columns 1,2, if there is no header."
        )
    layout, *others = layouts
    keys = [_key(cell) for cell in layout.header]
    for name in (*given, *optional):
        if keys.count(_key(name)) > 1:
            raise LexprobeError(f"{path} has more than one column headed {name!r}. Rename or remove one.")
    if others:
        rest = ", ".join(repr(other.title) for other in others)
        notice(f"{path}: reading the sheet {layout.title!r} and not {rest}. Move a sheet first to read it.")
    return layout


def _by_header(
    sheet: Sheet, line: int, cells: list[str], given: Sequence[str], optional: Sequence[str]
) -> _Layout | None:
    places = {_key(cell): at for at, cell in enumerate(cells)}
    positions = [places.get(_key(name), places.get(_key(name) + "s")) for name in (*given, *optional)]
    if None in positions[: len(given)]:
        return None
    # A workbook's cells can't slip into the wrong column, so notes beside its table do no harm.
    width = len(cells) if sheet.title is None else MAX_COLUMNS
    return _Layout(sheet.title, cells, width, positions, sheet.rows)


def _by_position(
    sheet: Sheet, line: int, cells: list[str], given: Sequence[str], optional: Sequence[str]
) -> _Layout | None:
    if len(cells) < max(map(int, given)) or cells[0].startswith("# "):
        return None
    width = len(cells) if sheet.title is None else MAX_COLUMNS
    positions = [*(int(name) - 1 for name in given), *(None for _ in optional)]
    return _Layout(sheet.title, [], width, positions, chain([(line, cells)], sheet.rows))
