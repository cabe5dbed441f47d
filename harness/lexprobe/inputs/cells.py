"""Rows of cells, whatever kind of file they came from."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lexprobe.inputs.text import clean, fault

MAX_COLUMNS = 1_000

Cells = tuple[int, list[str]]
"""The line where a row starts, and its cells."""


class NotText(str):
    """A workbook's cell that holds a date or an error, where what was typed is lost."""


@dataclass
class Sheet:
    """A workbook's sheet, or a text file as split by one delimiter."""

    rows: Iterator[Cells]
    """Those that aren't blank."""
    title: str | None = None


def cell_text(path: Path, line: int, cell: str) -> str:
    if isinstance(cell, NotText):
        raise fault(
            path, line, f"a cell holds the date or error {cell}. Format it as text and type it again."
        )
    return clean(path, line, cell)
