"""Where a table's columns are. Their names settle the delimiter, the sheet and the header's row."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from lexprobe.errors import LexprobeError
from lexprobe.inputs.cells import MAX_COLUMNS, Cells, Sheet
from lexprobe.inputs.sheets import read_sheets
from lexprobe.inputs.text import excerpt, is_comment, tidy
from lexprobe.progress import notice

HEADER_WITHIN = 30


class NoHeaderError(LexprobeError):
    """No row of a table names the columns that were asked for."""


@dataclass(frozen=True)
class Layout:
    sheet: str | None
    header: list[str]
    """Empty in a table without one."""
    width: int
    """A cell beyond this many is a sign that its row was split wrongly."""
    positions: list[list[int]]
    """Per name, its columns: none for an absent one, and several for one that may repeat."""
    body: Iterator[Cells]


def header_key(header: str) -> str:
    """A header without what people vary: case, spaces, _ and -, and the # of a commented one."""
    return re.sub(r"[\s_-]", "", tidy(header).casefold()).lstrip("#")


def find_layout(path: Path, required: Sequence[str], optional: Sequence[str], repeats: str | None) -> Layout:
    """`required` are headers, or positions from 1 in a table without a header.

    The header `repeats` may stand over several columns, numbered or not: answer 1, answer 2.
    """
    if all(re.fullmatch("[1-9][0-9]{0,2}", name) for name in required):
        return _by_position(path, [int(name) - 1 for name in required], len(optional))
    sheets = read_sheets(path)
    heads = [take_head(sheet) for sheet in sheets]
    found = (_by_header(path, *pair, required, optional, repeats) for pair in zip(sheets, heads, strict=True))
    layouts = [layout for layout in found if layout]
    if not layouts:
        head = max(heads, key=_regularity, default=[])
        filled = [list(filter(str.strip, cells)) for _, cells in head if not is_comment(cells[0])]
        first = max(filled, key=len, default=None)
        faulty = next((sheet for sheet, own in zip(sheets, heads, strict=True) if not own), None)
        if faulty and faulty.title:
            next(faulty.rows, None)  # raises for a damaged sheet, which is then the cause
        raise NoHeaderError(
            f"{path} has no header with the columns {', '.join(required)}."
            + (f" Its header seems to be {excerpt(', '.join(first))}." if first else "")
            + " Name yours in that order with --columns (in a task.yaml, `columns`), or number them, as in"
            " --columns 1,2, if there is no header."
        )
    if others := ", ".join(repr(layout.sheet) for layout in layouts[1:] if layout.sheet):
        notice(f"{path}: reading the sheet {layouts[0].sheet!r} and not {others}. Move one first to read it.")
    return layouts[0]


def take_head(sheet: Sheet) -> list[Cells]:
    """Take the sheet's first rows. A fault among them matters only if this sheet is the one meant."""
    head: list[Cells] = []
    try:
        head.extend(islice(sheet.rows, HEADER_WITHIN))
    except LexprobeError as error:
        sheet.rows = _raising(error)
    return head


def _raising(error: LexprobeError) -> Iterator[Cells]:
    yield from ()
    raise error


def _regularity(head: Sequence[Cells]) -> tuple[int, int]:
    """How many rows share the usual width, and that width. The true delimiter scores highest."""
    widths = Counter(len(cells) for _, cells in head if len(cells) > 1 and not is_comment(cells[0]))
    return max(((count, width) for width, count in widths.items()), default=(0, 1))


def _width(sheet: Sheet, columns: int) -> int:
    # A workbook's cells can't slip into the wrong column, so notes beside its table do no harm.
    return columns if sheet.title is None else MAX_COLUMNS


def _by_header(
    path: Path,
    sheet: Sheet,
    head: list[Cells],
    required: Sequence[str],
    optional: Sequence[str],
    repeats: str | None,
) -> Layout | None:
    names = [*required, *optional]
    for row, (_, cells) in enumerate(head):
        keys = [header_key(cell) for cell in cells]
        positions = [_columns(keys, header_key(name), name == repeats) for name in names]
        if not all(positions[: len(required)]):
            continue
        for name, columns in zip(names, positions, strict=True):
            if len(columns) > 1 and name != repeats:
                raise LexprobeError(f"{path} has more than one column headed {name!r}. Rename or remove one.")
        body = chain(head[row + 1 :], sheet.rows)
        return Layout(sheet.title, cells, _width(sheet, len(cells)), positions, body)
    return None


def _columns(keys: Sequence[str], name: str, repeats: bool) -> list[int]:
    """The columns with this header or, if there are none, with its plural."""
    pattern = re.escape(name) + (r"(\.?[0-9]{1,3})?" if repeats and not name[-1].isdigit() else "")
    singular = [at for at, key in enumerate(keys) if re.fullmatch(pattern, key)]
    return singular or [at for at, key in enumerate(keys) if key == name + "s"]


def _by_position(path: Path, positions: Sequence[int], absent: int) -> Layout:
    sheets = read_sheets(path)
    if sheets[0].title is not None:
        del sheets[1:]
    sheet, head = max(((sheet, take_head(sheet)) for sheet in sheets), key=lambda pair: _fit(pair[1]))
    _, columns = _regularity(head)
    if sheet.title is not None:
        columns = max((len(cells) for _, cells in head), default=0)
    if columns <= max(positions):
        next(sheet.rows, None)  # raises for a fault among the first rows, which is then the cause
        raise LexprobeError(f"{path} has no column {max(positions) + 1}. Columns are numbered from 1.")
    body = chain(head, sheet.rows)
    return Layout(
        sheet.title, [], _width(sheet, columns), [*([at] for at in positions), *[[]] * absent], body
    )


def _fit(head: Sequence[Cells]) -> tuple[int, int]:
    """Of two delimiters that fit every row, the earlier on the line is meant: the other divides answers."""
    return _regularity(head)[0], -sum(len(cells[0]) for _, cells in head)
