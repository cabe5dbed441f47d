"""Vectors as text, a word and its numbers to a line: word2vec, GloVe and fastText's .vec."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import islice, takewhile
from typing import IO

import numpy as np

from lexprobe.errors import LexprobeError
from lexprobe.inputs.cells import TOTAL
from lexprobe.inputs.text import Finding, excerpt, fault, report
from lexprobe.inputs.vectors_files import NUMBER, WordIndex, check_shape
from lexprobe.inputs.vectors_tables import check_columns
from lexprobe.protocols import Floats

MAX_LINE_BYTES = 4 * 2**20
_TITLES_WITHIN = 30


class TextVectors:
    """Indexing counts each line's numbers. They are parsed only when their word is asked for."""

    def __init__(self, file: IO[bytes], index: WordIndex, shape: tuple[int, int] | None) -> None:
        self._file = file
        self._index = index
        self._lines = partial(file.readline, MAX_LINE_BYTES)
        self.dimensions = shape[1] if shape else self._usual_width()
        doubts: list[Finding] = []
        above = 1 if shape else self._skip_heading()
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
        self._leave_out_total()

    def _head(self) -> list[list[bytes]]:
        """The fields of the first lines."""
        start = self._file.tell()
        rows = list(islice(filter(None, map(bytes.split, iter(self._lines, b""))), 50))
        self._file.seek(start)
        return rows

    def _leave_out_total(self) -> None:
        """Total may be a word, so the last row is left out only if it holds the others' sums or means."""
        last = next(reversed(self._index.rows), "")
        if len(self._index.rows) < 2 or not TOTAL.fullmatch(last):
            return
        words = list(self._index.rows)[:-1]
        blocks = (self.read(words[start : start + 2_048]) for start in range(0, len(words), 2_048))
        sums = sum(np.nansum(block, axis=0, dtype=float) for block in blocks)
        line, row = self._index.numbers[self._index.rows[last]], self.read([last])[0]
        finding = f"{excerpt(last)} is read as a word. If it is a total, remove it."
        if any(np.allclose(row, sums / count, rtol=0.01, atol=0.005) for count in (1, len(words))):
            del self._index.rows[last]
            finding = "this row is a total, and is left out."
        report(self._index.path, [(line, finding)])

    def _skip_heading(self) -> int:
        """Pass and count the lines above the first vector: a title, comments or the columns' names."""
        start, count = self._file.tell(), 0
        header: list[bytes] = []
        while count < _TITLES_WITHIN and self._is_title(fields := self._lines().split()):
            start, count, header = self._file.tell(), count + 1, fields or header
        self._file.seek(start)
        rows = [row for row in self._head() if len(row) > self.dimensions]
        check_columns(self._index.path, header, rows, self.dimensions)
        if count:
            report(self._index.path, [(count + 1, "the vectors start here, below a heading.")])
        return count

    def _is_title(self, fields: list[bytes]) -> bool:
        numbers = [field for field in fields if NUMBER.fullmatch(field)]
        counting = [b"%d" % number for number in range(len(numbers) + 1)]
        # pandas heads its columns 0, 1, 2. With fewer than three, that could be a vector.
        if len(numbers) > 2 and numbers in (counting[:-1], counting[1:]):
            is_vector = len(fields) - 1 == len(numbers) == self.dimensions
            return not is_vector or fields[0].lower() in (b"word", b"term", b"token")
        ends_in_numbers = len(fields) > 1 and all(map(NUMBER.fullmatch, fields[-min(2, self.dimensions) :]))
        return not ends_in_numbers and not any(b"." in number for number in numbers)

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
