"""The sheets of an .xlsx workbook, with each cell as the text that it shows."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils import column_index_from_string
from openpyxl.utils.escape import unescape

from lexprobe.errors import LexprobeError
from lexprobe.inputs.cells import NotText, Row, Sheet
from lexprobe.inputs.text import MAX_BYTES, MAX_LINES, read_bytes

MAX_COLUMNS = 1_000

_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})([0-9]+):[A-Z]{1,3}([0-9]+)"')


def read_workbook(path: Path) -> list[Sheet]:
    """The sheets that are visible."""
    content = io.BytesIO(read_bytes(path))
    with _reading(path):
        with zipfile.ZipFile(content) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > MAX_BYTES:
            raise LexprobeError(f"{path} unpacks to over the limit of {MAX_BYTES:,} bytes. Save it as CSV.")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which aren't read
            book = openpyxl.load_workbook(content, read_only=True, data_only=True)
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if not visible:
        raise LexprobeError(f"{path} has no visible sheet of cells.")
    return [Sheet.read(_rows(path, sheet), sheet.title) for sheet in visible]


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """openpyxl has no error type of its own: it passes on those of zipfile, XML and plain lookups."""
    try:
        yield
    except LexprobeError:
        raise
    except Exception as error:
        fix = "Save it again, with no password."
        raise LexprobeError(f"{path} is not a readable .xlsx workbook ({error}). {fix}") from None


def _rows(path: Path, sheet: Any) -> Iterator[Row]:
    """A cell that is merged over several rows is repeated in each of them."""
    sheet.reset_dimensions()  # some programs write a size that leaves rows out
    merged: dict[int, tuple[int, str]] = {}  # by column, the last row and the text
    with _reading(path):
        merges = _merges(sheet)
        for line, row in enumerate(sheet.iter_rows(), 1):
            if line > MAX_LINES:
                raise LexprobeError(f"{path} is over the limit of {MAX_LINES:,} rows.")
            cells = [_text(cell) for cell in row[:MAX_COLUMNS]]
            if not any(map(str.strip, cells)):
                continue
            merged = {column: (last, text) for column, (last, text) in merged.items() if line <= last}
            merged |= {at: (last, cells[at]) for at, last in merges.get(line, ()) if at < len(cells)}
            for column, (_, text) in merged.items():
                cells += [""] * (column + 1 - len(cells))
                cells[column] = text
            yield Row(line, cells)


def _merges(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By first row, each merged cell's column and last row. Read-only mode doesn't list them."""
    merges = defaultdict(list)
    with sheet._get_source() as source:
        for column, first, last in _MERGED.findall(source.read()):
            merges[int(first)].append((column_index_from_string(column.decode()) - 1, int(last)))
    return merges


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type in ("d", "e"):
        return NotText(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int) and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))  # 7 in the format 000 shows as 007
    return str(unescape(str(value)))  # Excel stores a carriage return as _x000D_
