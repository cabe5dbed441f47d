"""Rows of cells, from a text file or a workbook, and the text in a cell."""

import ast
import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lexprobe.errors import LexprobeError
from lexprobe.inputs.text import excerpt, fault, tidy

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_NEEDS_ESCAPE = re.compile(r"'*(?:[=@]|[-+](?![\d.]+(?:e[-+]\d+)?$)|# |```)")
_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_LIST = re.compile(rf"[\[({{]\s*+(?:(?:{_STRING})[,\s]*+)*+[\])}}]")


class Row(NamedTuple):
    line: int
    cells: Sequence[str]

    def cell(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""


class NotText(str):
    """A workbook's cell that holds a date or an error, where what was typed is lost."""


@dataclass(frozen=True)
class Sheet:
    """A workbook's sheet, which has a title, or a text file as split by one delimiter."""

    rows: list[Row]
    """Without the blank ones."""
    title: str | None = None
    delimiter: str | None = None
    error: LexprobeError | None = None
    """What stopped the reading. It matters only if this sheet is the one meant."""

    @classmethod
    def read(cls, rows: Iterable[Row], title: str | None = None, delimiter: str | None = None) -> "Sheet":
        kept: list[Row] = []
        try:
            kept.extend(rows)
        except LexprobeError as error:
            return cls(kept, title, delimiter, error)
        return cls(kept, title, delimiter)

    def all_rows(self) -> list[Row]:
        if self.error:
            raise self.error
        return self.rows


def cell_text(path: Path, line: int, cell: str) -> str:
    """The word or phrase in a cell, tidied, and without the apostrophe that `escape` adds."""
    if isinstance(cell, NotText):
        raise fault(path, line, f"a cell holds the date or error {cell}. Format it as text and retype it.")
    text = tidy(cell)
    if _CONTROL.search(text):
        raise fault(path, line, f"{excerpt(text)} holds a control character. Remove it.")
    return text[1:] if text.startswith("'") and _NEEDS_ESCAPE.match(text) else text


def escape(text: str) -> str:
    """With an apostrophe before it, if it would be taken for a spreadsheet's formula or for a comment."""
    return f"'{text}" if _NEEDS_ESCAPE.match(text) else text


def is_comment(text: str) -> bool:
    """# needs its space, since #hashtag and ##ing are words. The fence of a pasted code block counts too."""
    return text.startswith(("# ", "```"))


def quoted_list(text: str) -> list[str] | None:
    """The words of ['bird', 'animal'], as Python, NumPy or JSON prints a list, or None for other text."""
    if not _LIST.fullmatch(text):
        return None
    with suppress(ValueError):
        return list(json.loads(text))
    with suppress(ValueError, SyntaxError):
        return [ast.literal_eval(string) for string in re.findall(_STRING, text)]
    return None
