"""Vectors as pandas or a spreadsheet saves them: with other delimiters, a header and perhaps more columns."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from lexprobe.errors import LexprobeError
from lexprobe.inputs.text import decoded, excerpt, fault
from lexprobe.inputs.vectors_files import NUMBER, scratch_file

Fields = Sequence[bytes]

_DELIMITERS = {" ": rb"(?<![,;]) ", "\t": rb"\t", ";": rb"; ?", ",": rb", ?"}
_OTHER_COLUMN = re.compile(rb"(?i)(.*_)?(count|freq(uency)?|id|index|rank|norm|cluster|label|total)s?")


def table_delimiter(head: bytes) -> str | None:
    """What divides the cells, if these first bytes are as a spreadsheet or pandas saves a table."""
    counts = {
        mark: len(re.findall(pattern + rb'"?[-+.]?[0-9]', head)) for mark, pattern in _DELIMITERS.items()
    }
    # A decimal comma follows each other delimiter at most once.
    delimiter = max(counts, key=lambda mark: counts[mark] / (2 if mark == "," else 1))
    ends_in_cr = b"\r" in head[:-1] and b"\n" not in head
    is_quoted = delimiter == "\t" and re.search(rb'\t"[-+.]?[0-9]', head)
    return delimiter if counts[delimiter] and (delimiter in ";," or ends_in_cr or is_quoted) else None


def as_plain_text(path: Path, file: IO[bytes], delimiter: str) -> IO[bytes]:
    """A table rewritten with tabs between its cells, line for line, in a temporary file. Closes `file`."""
    plain = scratch_file()
    with decoded(file, "surrogateescape") as text:
        joint = " " if delimiter == " " else "\t"
        rows = csv.reader(text, delimiter=delimiter, quotechar=None if delimiter == " " else '"')
        try:
            for row in rows:
                plain.write(joint.join(row).replace("\n", " ").encode(errors="surrogateescape") + b"\n")
        except csv.Error as error:
            plain.close()
            raise fault(path, rows.line_num, f"this is not a word and its numbers ({error}).") from None
    plain.seek(0)
    return plain


def check_columns(path: Path, header: Fields, rows: Sequence[Fields], dimensions: int) -> None:
    """Refuse a table with a column, such as a count, that would pass for a dimension or join the word."""
    if rows and all(b"." in row[0] and NUMBER.fullmatch(row[0]) for row in rows):
        raise LexprobeError(f"{path} has numbers but no words. Start each line with its word.")
    if column := _column_by_name(header, dimensions) or _column_by_values(rows, dimensions):
        raise LexprobeError(
            f"{path}: {column} is neither the word nor a dimension. Remove it (in pandas, save with"
            " index=False). If it is a dimension, head the file with its counts of words and dimensions."
        )


def _column_by_name(header: Fields, dimensions: int) -> str | None:
    """A column with a name such as count, or with a plain name among d0, d1 and d2."""
    if len(header) not in (dimensions, dimensions + 1) or header[0] == b"#":  # a title
        return None
    names = [name for name in header[-dimensions:] if not name[-1:].isdigit()]
    if len(names) > min(2, dimensions - 2):
        names = [name for name in names if _OTHER_COLUMN.fullmatch(name)]
    return f"the column {excerpt(names[0].decode(errors='replace'))}" if names else None


def _column_by_values(rows: Sequence[Fields], dimensions: int) -> str | None:
    """A column of whole numbers before the word, or of large ones beside small fractions."""
    if len(rows) < 2:
        return None
    if all(len(row) > dimensions + 1 and row[0].isdigit() for row in rows):
        return "the first column, which numbers the rows,"
    numbers = [row[-dimensions:] for row in rows]
    fractions = [abs(float(cell)) for row in numbers for cell in row if re.fullmatch(rb"-?\d*\.\d+", cell)]
    for column in zip(*numbers, strict=True) if fractions else ():
        if all(map(bytes.isdigit, column)) and max(map(int, column)) > max(9, 5 * max(fractions)):
            return f"the column of whole numbers that starts with {int(column[0])}"
    return None
