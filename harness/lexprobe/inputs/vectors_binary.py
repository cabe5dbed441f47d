"""Vectors as float32: word2vec's binary format, and fastText's with its subwords."""

import os
import re
import struct
from array import array
from collections.abc import Iterator, Sequence
from typing import IO

import numpy as np

from lexprobe.errors import LexprobeError
from lexprobe.inputs.vectors_files import Vectors, check_shape
from lexprobe.protocols import Floats

FASTTEXT_MAGIC = struct.pack("<i", 793712314)
MAX_WORD_BYTES = 1_000

_KEY = re.compile(rb"\n?([^\x00 ]*) ")
_MORE_KEY = re.compile(rb"[^\x00-\x20]{1,60} ")


def _read_floats(file: IO[bytes], offsets: Sequence[int], dimensions: int) -> Floats:
    chunks = []
    for offset in offsets:
        file.seek(offset)
        chunks.append(file.read(4 * dimensions))
    return np.frombuffer(b"".join(chunks), "<f4").reshape(len(offsets), dimensions)


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _fasttext_hash(ngram: str) -> int:
    """32-bit FNV-1a, except that fastText takes each byte as signed."""
    value = 2166136261
    for byte in array("b", ngram.encode()):
        value = ((value ^ byte) * 16777619) & 0xFFFFFFFF
    return value


class Word2VecVectors(Vectors):
    """After the header, each row is a word, a space, its floats and perhaps a line break."""

    def _entries(self) -> Iterator[tuple[bytes, int, int]]:
        start, size, number = self.file.tell(), _size(self.file), 0
        while (head := self.file.read(MAX_WORD_BYTES)).strip():
            number += 1
            key = _KEY.match(head)
            end = self._key_end(head, start, key.end()) if key else 0
            if not key or start + end + 4 * self.dimensions > size:
                raise LexprobeError(
                    f"{self.path}, row {number}: this is not a word followed by {self.dimensions} floats."
                    " The file is cut short or damaged, or its header is wrong. Fetch or save it again."
                )
            yield head[key.start(1) : end - 1], start + end, number
            start = self.file.seek(start + end + 4 * self.dimensions)

    def _key_end(self, head: bytes, start: int, first: int) -> int:
        """Where the floats begin.

        gensim writes a word with spaces as it is, although the format ends a word at its first space.
        Its remainder then reads as floats of absurd sizes, which is how such a word is recognised.
        """
        end = first
        while more := _MORE_KEY.match(head, end):
            if self._is_vector(start + end):
                return end
            end = more.end()
        return end if end == first or self._is_vector(start + end) else first

    def _is_vector(self, offset: int) -> bool:
        self.file.seek(offset)
        floats = self.file.read(4 * self.dimensions)
        if len(floats) < 4 * self.dimensions:
            return False
        with np.errstate(invalid="ignore"):
            sizes = np.abs(np.frombuffer(floats, "<f4"))
            return bool(np.all((sizes == 0) | ((sizes > 1e-15) & (sizes < 1e6))))

    def read(self, words: Sequence[str]) -> Floats:
        return _read_floats(self.file, [self.offsets[self.rows[word]] for word in words], self.dimensions)


class FastTextVectors(Vectors):
    """Settings, a dictionary, then a matrix with a row per word and a row per bucket of n-grams.

    gensim's loader holds that matrix whole, which is 5 GB for fastText's published models.
    """

    has_subwords = True

    def _entries(self) -> Iterator[tuple[bytes, int, int]]:
        _, version, self.dimensions, *_, model = self._unpack("<10i")
        self._buckets, self._shortest, self._longest, _, _ = self._unpack("<4id")
        entries, self._words, _, _, pruned = self._unpack("<3i2q")
        check_shape(self.path, entries, self.dimensions)
        if version == 11 and model == 3:  # as fastText does: its classifiers of that version had no n-grams
            self._longest = 0
        for row in range(entries):
            key = self._read_entry()
            if row < self._words:  # a classifier's labels follow its words
                yield key, row, row + 1
        quantized, rows, columns = self._unpack("<?2q")
        if quantized or pruned >= 0:
            raise LexprobeError(f"{self.path} is a quantized fastText model. Use its .bin or .vec file.")
        self._matrix = self.file.tell()
        is_whole = self._matrix + 4 * rows * columns <= _size(self.file)
        if not is_whole or (rows, columns) != (self._words + self._buckets, self.dimensions):
            raise self._damaged()

    def _damaged(self) -> LexprobeError:
        return LexprobeError(f"{self.path} is a fastText model that is cut short or damaged. Fetch it again.")

    def _unpack(self, layout: str) -> tuple[int, ...]:
        try:
            return struct.unpack(layout, self.file.read(struct.calcsize(layout)))
        except struct.error:
            raise self._damaged() from None

    def _read_entry(self) -> bytes:
        """A word, which ends in a zero byte and is followed by its count and its type."""
        start, key = self.file.tell(), b""
        while len(key) <= 100 * MAX_WORD_BYTES and (chunk := self.file.read(64)):
            part, ended, _ = chunk.partition(b"\0")
            key += part
            if ended:
                self.file.seek(start + len(key) + 10)
                return key
        raise self._damaged()

    def _ngrams(self, word: str) -> list[str]:
        marked = f"<{word}>"
        return [
            marked[start : start + size]
            for start in range(len(marked))
            for size in range(max(self._shortest, 1), min(self._longest, len(marked) - start) + 1)
            if size > 1 or 0 < start < len(marked) - 1
        ]

    def _compose(self, word: str) -> Floats:
        """The mean of the word's row, if it has one, and the rows of its n-grams."""
        rows = [self.rows[word]] if word in self.rows else []
        if self._buckets and self._longest and word != "</s>":
            rows += [self._words + _fasttext_hash(ngram) % self._buckets for ngram in self._ngrams(word)]
        offsets = [self._matrix + 4 * self.dimensions * row for row in rows]
        total: Floats = _read_floats(self.file, offsets, self.dimensions).sum(axis=0)
        return total / np.float32(max(len(rows), 1))

    def read(self, words: Sequence[str]) -> Floats:
        return np.stack([self._compose(word) for word in words])
