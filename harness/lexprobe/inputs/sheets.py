"""A delimited file or a workbook as rows of text."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from lexprobe.errors import LexprobeError
from lexprobe.inputs.cells import Row, Sheet
from lexprobe.inputs.text import fault, read_text

DELIMITERS = "\t;,|"

_OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers")


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm", *_OTHER_SPREADSHEETS)


def read_sheets(path: Path, delimiters: str | None = None) -> list[Sheet]:
    """A workbook's sheets, or the text as each delimiter splits it. The caller picks one by its columns."""
    if path.suffix.lower() in _OTHER_SPREADSHEETS:
        raise LexprobeError(f"{path}: this kind of spreadsheet can't be read. Save it as .xlsx or CSV UTF-8.")
    if is_workbook(path):
        from lexprobe.inputs.workbooks import read_workbook  # openpyxl is slow to import

        return read_workbook(path)
    text = read_text(path)
    # Phrases hold spaces, so spaces divide cells only where nothing else could.
    delimiters = delimiters or "".join(mark for mark in DELIMITERS if mark in text) or " "
    return [Sheet.read(_delimited_rows(path, text, mark), delimiter=mark) for mark in delimiters]


def _delimited_rows(path: Path, text: str, delimiter: str) -> Iterator[Row]:
    # A space after a closing quote is harmless, but the strict reader would stop at it.
    text = re.sub(rf'"(?<=[^\n {re.escape(delimiter)}]") ++(?=[\n{re.escape(delimiter)}]|\Z)', '"', text)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        problem = f"a cell's quotes don't pair up, or it is too long ({error})."
        fix = 'To keep a " at the start of a cell, quote the cell and double each " inside it.'
        raise fault(path, line, f"{problem} {fix}") from None
