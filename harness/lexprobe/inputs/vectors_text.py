"""Vectors as text, a word and its numbers to a line: word2vec, GloVe and fastText's .vec."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import islice, takewhile
from typing import IO

import numpy as np

from lexprobe.errors import LexprobeError
from lexprobe.inputs.cells import TOTAL
from lexprobe.inputs.text import Finding, excerpt, fault, report
from lexprobe.inputs.vectors_files import WordIndex, check_shape
from lexprobe.protocols import Floats

MAX_LINE_BYTES = 4 * 2**20
_TITLES_WITHIN = 30
NUMBER = re.compile(rb"[-+]?(([0-9]+([.,][0-9]*)?|[.,][0-9]+)(e[-+]?[0-9]+)?|nan|inf(inity)?)", re.IGNORECASE)
_OTHER_COLUMN = re.compile(rb"(?i)(.*_)?(count|freq(uency)?|id|index|rank|norm|cluster|label|total)s?")


def _other_columns(header: list[bytes], dimensions: int) -> list[bytes]:
    """The names above a table's numbers that are no dimension's: a usual one, or one unlike d0, d1, d2."""
    names = header[-dimensions:]
    numbered = [name for name in names if name[-1:].isdigit()]
    if header[0] == b"#" or len(header) > dimensions + 1:  # a title
        return []
    if len(numbered) >= max(2, dimensions - 2):
        return [name for name in names if name not in numbered]
    return [name for name in names if _OTHER_COLUMN.fullmatch(name)]


class TextVectors:
    """Indexing counts each line's numbers. They are parsed only when their word is asked for."""

    def __init__(self, file: IO[bytes], index: WordIndex, shape: tuple[int, int] | None) -> None:
        self._file = file
        self._index = index
        self._lines = partial(file.readline, MAX_LINE_BYTES)
        self.dimensions = shape[1] if shape else self._usual_width()
        doubts: list[Finding] = []
        if not shape:
            self._check_columns()
        above = 1 if shape else self._skip_titles()
        end = file.tell()
        for number, line in enumerate(iter(self._lines, b""), above + 1):
            start, end = end, end + len(line)
            if len(line) == MAX_LINE_BYTES:
                raise fault(index.path, number, f"this line is over the limit of {MAX_LINE_BYTES:,} bytes.")
            line = line.rstrip()
            key = line[: line.find(b" ")]
            if not key or line.count(b" ") != self.dimensions or b"\t" in line:
                if not line:
                    continue
                key = self._irregular_key(line, number, doubts)
            index.add(key.lstrip(), start + len(key), number)
        report(index.path, doubts)
        if not shape or len(index.offsets) > shape[0]:
            self._leave_out_total()

    def _head(self) -> list[list[bytes]]:
        """The fields of the first lines."""
        start = self._file.tell()
        rows = list(islice(filter(None, map(bytes.split, iter(self._lines, b""))), 50))
        self._file.seek(start)
        return rows

    def _check_columns(self) -> None:
        """Refuse a table with a column, such as a count, that would pass for a dimension or join the word."""
        head = [fields for fields in self._head() if len(fields) >= self.dimensions]
        rows = [fields for fields in head if not self._is_title(fields) and len(fields) > self.dimensions]
        for fields in head[:1]:
            if self._is_title(fields) or not NUMBER.fullmatch(fields[-self.dimensions]):
                for name in _other_columns(fields, self.dimensions):
                    raise self._other_column(f"the column {excerpt(name.decode(errors='replace'))}")
        if len(rows) > 1 and all(len(row) > self.dimensions + 1 and row[0].isdigit() for row in rows):
            raise self._other_column("the first column, which numbers the rows,")
        if rows and all(b"." in row[0] and NUMBER.fullmatch(row[0]) for row in rows):
            raise LexprobeError(
                f"{self._index.path} has numbers but no words. Start each line with its word."
            )
        columns = list(zip(*(row[-self.dimensions :] for row in rows), strict=True))
        counts = [column for column in columns if all(map(bytes.isdigit, column))]
        others = [column for column in columns if column not in counts]
        sizes = [
            abs(float(f.replace(b",", b"."))) for column in others for f in column if NUMBER.fullmatch(f)
        ]
        if len(rows) > 1 and len(counts) in (1, 2) and not all(size.is_integer() for size in sizes):
            for column in counts:
                if max(map(int, column)) > max(9, 5 * max(sizes)):
                    raise self._other_column(f"the column of whole numbers that starts with {int(column[0])}")

    def _other_column(self, column: str) -> LexprobeError:
        return LexprobeError(
            f"{self._index.path}: {column} is neither the word nor a dimension. Remove it (in pandas, save"
            " with index=False). If it is a dimension, head the file with its counts of words and dimensions."
        )

    def _leave_out_total(self) -> None:
        """Total may be a word, so the last row is left out only if it holds the others' sums or means."""
        last = next(reversed(self._index.rows), "")
        if len(self._index.rows) < 2 or not TOTAL.fullmatch(last):
            return
        words = list(self._index.rows)[:-1]
        blocks = (self.read(words[start : start + 2_048]) for start in range(0, len(words), 2_048))
        sums = sum(np.nansum(block, axis=0, dtype=float) for block in blocks)
        line, row = self._index.numbers[self._index.rows[last]], self.read([last])[0]
        if any(np.allclose(row, sums / count, rtol=0.01, atol=0.005) for count in (1, len(words))):
            del self._index.rows[last]
            report(self._index.path, [(line, "this row is a total, and is left out.")])
        else:
            report(
                self._index.path, [(line, f"{excerpt(last)} is read as a word. If it is a total, remove it.")]
            )

    def _skip_titles(self) -> int:
        """Pass and count the lines above the first vector: a title, comments or the columns' names."""
        start = self._file.tell()
        for count in range(_TITLES_WITHIN):
            if not self._is_title(self._lines().split()):
                if count:
                    report(self._index.path, [(count + 1, "the vectors start here, below a heading.")])
                self._file.seek(start)
                return count
            start = self._file.tell()
        return _TITLES_WITHIN

    def _is_title(self, fields: list[bytes]) -> bool:
        counting = [b"%d" % number for number in range(self.dimensions + 1)]
        # pandas heads its columns 0, 1, 2. With fewer than three dimensions, that could be a vector.
        if self.dimensions > 2 and fields[-self.dimensions :] in (counting[:-1], counting[1:]):
            return len(fields) == self.dimensions or fields[0].lower() in (b"word", b"term", b"token")
        return not any(b"." in field and NUMBER.fullmatch(field) for field in fields) and not (
            len(fields) > 1 and all(map(NUMBER.fullmatch, fields[-min(2, self.dimensions) :]))
        )

    def _usual_width(self) -> int:
        widths = Counter(len(list(takewhile(NUMBER.fullmatch, reversed(row[1:])))) for row in self._head())
        del widths[0]
        width = max(widths, key=lambda width: (widths[width], -width), default=0)
        if not width:
            raise LexprobeError(
                f"{self._index.path} is not a vectors file. Each line should be a word and then its numbers,"
                " divided by spaces; word2vec's and fastText's .bin files are read too."
            )
        check_shape(self._index.path, 0, width)
        return width

    def _irregular_key(self, line: bytes, number: int, doubts: list[Finding]) -> bytes:
        """The word of a line that has tabs, extra spaces or a word with spaces in it."""
        key, *values = line.rsplit(None, self.dimensions)
        if len(values) == self.dimensions - 1 and line[:1].isspace() and NUMBER.fullmatch(key):
            return b""  # spaCy and others keep a vector for white space itself
        if b"\t" in key.lstrip():
            raise self._ragged(number)
        _, *rest = key.split()
        extra = rest[-1] if rest and NUMBER.fullmatch(rest[-1]) else b""
        if extra.isdigit() and all(b"." in value for value in values):
            doubts.append((number, f"{excerpt(key.decode(errors='replace'))} is read as one word."))
        elif extra or len(values) < self.dimensions or not NUMBER.fullmatch(values[0]):
            raise self._ragged(number)
        return key

    def _ragged(self, number: int) -> LexprobeError:
        return fault(
            self._index.path,
            number,
            f"this is not a word followed by {self.dimensions} numbers. Correct or remove the line.",
        )

    def read(self, words: Sequence[str]) -> Floats:
        rows = [self._index.rows[word] for word in words]
        lines = []
        for row in rows:
            self._file.seek(self._index.offsets[row])
            lines.append(self._lines().replace(b",", b"."))
        if (vectors := self._parse(lines)) is not None:
            return vectors
        bad = next(row for row, line in zip(rows, lines, strict=True) if self._parse([line]) is None)
        raise self._ragged(self._index.numbers[bad])

    def _parse(self, lines: list[bytes]) -> Floats | None:
        try:
            vectors = np.loadtxt(lines, np.float32, comments=None, ndmin=2)
        except ValueError:
            return None
        return vectors if vectors.shape == (len(lines), self.dimensions) else None
