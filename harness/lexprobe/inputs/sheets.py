"""A delimited file or a workbook as rows of text."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lexprobe.errors import LexprobeError
from lexprobe.inputs.text import MAX_BYTES, MAX_LINES, fault, read_bytes, read_text

DELIMITERS = "\t;,|"
MAX_COLUMNS = 1_000

Cells = tuple[int, list[str]]
"""The line where a row starts, and its cells."""

_OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers")


class NotText(str):
    """A workbook's cell that holds a date or an error, where what was typed is lost."""


@dataclass
class Sheet:
    """A workbook's sheet, or a text file as split by one delimiter."""

    rows: Iterator[Cells]
    """Those that aren't blank."""
    title: str | None = None


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def read_sheets(path: Path, delimiters: str = DELIMITERS) -> list[Sheet]:
    """Every way to read the file. The caller knows its columns, so it can tell which is meant."""
    if path.suffix.lower() in _OTHER_SPREADSHEETS:
        raise LexprobeError(f"{path}: this kind of spreadsheet can't be read. Save it as .xlsx or CSV UTF-8.")
    if is_workbook(path):
        return _workbook_sheets(path)
    text = read_text(path)
    return [Sheet(_delimited_rows(path, text, delimiter)) for delimiter in delimiters]


def _delimited_rows(path: Path, text: str, delimiter: str) -> Iterator[Cells]:
    # A space after a closing quote is harmless, but the strict reader would stop at it.
    text = re.sub(rf'(?<=[^\n {re.escape(delimiter)}]") +(?=[\n{re.escape(delimiter)}]|\Z)', "", text)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise fault(
            path,
            line,
            f"a cell's quotes don't pair up, or it is too long ({error}). To keep a \" at the start of a"
            ' cell, quote the cell and double each " inside it.',
        ) from None


def _workbook_sheets(path: Path) -> list[Sheet]:
    import openpyxl

    content = io.BytesIO(read_bytes(path))
    try:
        with zipfile.ZipFile(content) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > MAX_BYTES:
            raise LexprobeError(f"{path} unpacks to over the limit of {MAX_BYTES:,} bytes. Save it as CSV.")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which aren't read
            book = openpyxl.load_workbook(content, read_only=True, data_only=True)
    except LexprobeError:
        raise
    except Exception as error:
        raise _damaged(path, error) from None
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if not visible:
        raise LexprobeError(f"{path} has no visible sheet of cells.")
    return [Sheet(_workbook_rows(path, sheet), sheet.title) for sheet in visible]


def _workbook_rows(path: Path, sheet: Any) -> Iterator[Cells]:
    sheet.reset_dimensions()  # some programs write a size that leaves rows out
    try:
        for line, row in enumerate(sheet.iter_rows(), 1):
            if line > MAX_LINES:
                raise LexprobeError(f"{path} is over the limit of {MAX_LINES:,} rows.")
            cells = [_cell_text(cell) for cell in row[:MAX_COLUMNS]]
            if any(map(str.strip, cells)):
                yield line, cells
    except LexprobeError:
        raise
    except Exception as error:
        raise _damaged(path, error) from None


def _cell_text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type in ("d", "e"):
        return NotText(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int) and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))  # 7 in the format 000 shows as 007
    return str(value)


def _damaged(path: Path, error: Exception) -> LexprobeError:
    """openpyxl has no error type of its own: it passes on those of zipfile, XML and plain lookups."""
    return LexprobeError(
        f"{path} is not a readable .xlsx workbook ({error}). Save it again, with no password."
    )
