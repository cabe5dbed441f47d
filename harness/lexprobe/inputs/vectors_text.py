"""Vectors as text, a word and its numbers to a line: word2vec, GloVe and fastText's .vec."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from pathlib import Path
from typing import IO

import numpy as np

from lexprobe.errors import LexprobeError
from lexprobe.inputs.text import Finding, excerpt, fault, report
from lexprobe.inputs.totals import KEPT, LEFT_OUT, TOTAL
from lexprobe.inputs.vectors_files import NUMBER, Vectors, check_shape
from lexprobe.inputs.vectors_tables import check_columns
from lexprobe.protocols import Floats

MAX_LINE_BYTES = 4 * 2**20
_TITLES_WITHIN = 30


class TextVectors(Vectors):
    """Indexing counts each line's numbers. They are parsed only when their word is asked for."""

    unit = "line"

    def __init__(self, path: Path, file: IO[bytes], shape: tuple[int, int] | None) -> None:
        super().__init__(path, file, shape)
        if len(self.rows) > 1 and TOTAL.fullmatch(next(reversed(self.rows))):
            self._check_total()

    def _entries(self) -> Iterator[tuple[bytes, int, int]]:
        above = 1
        if not self.dimensions:
            self.dimensions = self._usual_width()
            above = self._skip_heading()
        findings: list[Finding] = []
        end = self.file.tell()
        for number, line in enumerate(iter(self._line, b""), above + 1):
            start, end = end, end + len(line)
            if len(line) == MAX_LINE_BYTES:
                raise fault(self.path, number, f"this line is over the limit of {MAX_LINE_BYTES:,} bytes.")
            if not (line := line.rstrip()):
                continue
            key = line[: line.find(b" ")]
            if not key or line.count(b" ") != self.dimensions or b"\t" in line:
                key = self._irregular_key(line, number, findings)
            yield key.lstrip(), start + len(key), number
        report(self.path, findings)

    def _line(self) -> bytes:
        return self.file.readline(MAX_LINE_BYTES)

    def _head(self) -> list[list[bytes]]:
        """The fields of the first lines."""
        start = self.file.tell()
        rows = list(islice(filter(None, map(bytes.split, iter(self._line, b""))), 50))
        self.file.seek(start)
        return rows

    def _check_total(self) -> None:
        """Total may be a word, so the last row is left out only if it holds the others' sums or means."""
        *words, last = self.rows
        blocks = (self.read(words[start : start + 2_048]) for start in range(0, len(words), 2_048))
        sums = sum(np.nansum(block, axis=0, dtype=float) for block in blocks)
        if any(np.allclose(self.read([last]), sums / n, rtol=0.01, atol=0.005) for n in (1, len(words))):
            report(self.path, [(self.lines[self.rows.pop(last)], LEFT_OUT)])
        else:
            report(self.path, [(self.lines[self.rows[last]], f"{excerpt(last)} {KEPT}")])

    def _skip_heading(self) -> int:
        """Move to the first vector, and return how many lines are above it."""
        start, count = self.file.tell(), 0
        header: list[bytes] = []
        while count < _TITLES_WITHIN and self._is_title(fields := self._line().split()):
            start, count, header = self.file.tell(), count + 1, fields or header
        self.file.seek(start)
        rows = [row for row in self._head() if len(row) > self.dimensions]
        check_columns(self.path, header, rows, self.dimensions)
        if count:
            report(self.path, [(count + 1, "the vectors start here, below a heading.")])
        return count

    def _is_title(self, fields: list[bytes]) -> bool:
        """Whether a line is a title, a comment or the columns' names, and not a vector."""
        numbers = [field for field in fields if NUMBER.fullmatch(field)]
        counting = [b"%d" % number for number in range(len(numbers) + 1)]
        # pandas heads its columns 0, 1, 2. With fewer than three, that could be a vector.
        if len(numbers) > 2 and numbers in (counting[:-1], counting[1:]):
            is_vector = len(fields) - 1 == len(numbers) == self.dimensions
            return not is_vector or fields[0].lower() in (b"word", b"term", b"token")
        ends_in_numbers = len(fields) > 1 and all(map(NUMBER.fullmatch, fields[-min(2, self.dimensions) :]))
        return not ends_in_numbers and not any(b"." in number for number in numbers)

    def _usual_width(self) -> int:
        """How many numbers most of the first lines end in."""
        widths = Counter(len(list(takewhile(NUMBER.fullmatch, reversed(row[1:])))) for row in self._head())
        del widths[0]
        width = max(widths, key=lambda width: (widths[width], -width), default=0)
        if not width:
            raise LexprobeError(
                f"{self.path} is not a vectors file. Each line should be a word and then its numbers,"
                " divided by spaces; word2vec's and fastText's .bin files are read too."
            )
        check_shape(self.path, 0, width)
        return width

    def _irregular_key(self, line: bytes, number: int, findings: list[Finding]) -> bytes:
        """The word of a line that has tabs, extra spaces or a word with spaces in it."""
        key, *values = line.rsplit(None, self.dimensions)
        if len(values) == self.dimensions - 1 and line[:1].isspace() and NUMBER.fullmatch(key):
            return b""  # spaCy and others keep a vector for white space itself
        if b"\t" in key.lstrip():
            raise self._bad_line(number)
        _, *rest = key.split()
        extra = rest[-1] if rest and NUMBER.fullmatch(rest[-1]) else b""
        if extra.isdigit() and all(b"." in value for value in values):
            findings.append((number, f"{excerpt(key.decode(errors='replace'))} is read as one word."))
        elif extra or len(values) < self.dimensions or not NUMBER.fullmatch(values[0]):
            raise self._bad_line(number)
        return key

    def _bad_line(self, number: int) -> LexprobeError:
        problem = f"this is not a word followed by {self.dimensions} numbers. Correct or remove the line."
        return fault(self.path, number, problem)

    def read(self, words: Sequence[str]) -> Floats:
        lines = []
        for word in words:
            self.file.seek(self.offsets[self.rows[word]])
            lines.append(self._line().replace(b",", b"."))
        if (vectors := self._parse(lines)) is not None:
            return vectors
        bad = next(word for word, line in zip(words, lines, strict=True) if self._parse([line]) is None)
        raise self._bad_line(self.lines[self.rows[bad]])

    def _parse(self, lines: list[bytes]) -> Floats | None:
        try:
            vectors = np.loadtxt(lines, np.float32, comments=None, ndmin=2)
        except ValueError:
            return None
        return vectors if vectors.shape == (len(lines), self.dimensions) else None
