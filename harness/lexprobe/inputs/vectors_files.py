"""What the formats of vectors share: unpacking, limits, and an index from each word to its place."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import tempfile
import unicodedata
import zipfile
import zlib
from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO

from lexprobe.errors import LexprobeError
from lexprobe.files import cache_folder
from lexprobe.inputs.text import excerpt, fault, report, require_file
from lexprobe.progress import progress
from lexprobe.protocols import Floats

MAX_DIMENSIONS = 65_536
MAX_WORDS = 50_000_000
NUMBER = re.compile(rb"[-+]?(([0-9]+([.,][0-9]*)?|[.,][0-9]+)(e[-+]?[0-9]+)?|nan|inf(inity)?)", re.IGNORECASE)

_STEP = 10_000


def _open_zip(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX/" not in name]
        if len(names) != 1:
            listed = excerpt(", ".join(names))
            raise LexprobeError(f"{path} holds {len(names)} files ({listed}). Unpack it and name one.")
        return archive.open(names[0])


UNPACKERS: dict[str, Callable[[Path], IO[bytes] | io.BufferedIOBase]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_zip,
}


def unpacked(path: Path) -> IO[bytes]:
    """The file's bytes, open for random access. A compressed one is unpacked into a temporary file."""
    require_file(path)
    unpack = UNPACKERS.get(path.suffix.lower())
    if unpack is None:
        return path.open("rb")
    scratch = scratch_file()
    try:
        with unpack(path) as packed:
            shutil.copyfileobj(packed, scratch, 2**20)
    except (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        scratch.close()
        raise LexprobeError(
            f"{path} can't be unpacked ({error}). Check that it is whole and that {cache_folder()} has room."
        ) from None
    scratch.seek(0)
    return scratch


def scratch_file() -> IO[bytes]:
    """In the cache folder if possible, since the system's temporary folder is often held in memory."""
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        return tempfile.TemporaryFile(dir=cache_folder())
    except OSError:
        return tempfile.TemporaryFile()


def check_shape(path: Path, words: int, dimensions: int) -> None:
    if not (0 <= words <= MAX_WORDS and 0 < dimensions <= MAX_DIMENSIONS):
        raise LexprobeError(
            f"{path} claims {words:,} words of {dimensions:,} dimensions. The limits are {MAX_WORDS:,} words"
            f" and 1 to {MAX_DIMENSIONS:,} dimensions."
        )


class Vectors(ABC):
    """A file of vectors. Memory holds only its words and their places, and a vector is read on demand."""

    unit = "row"
    """What a message calls a vector's place."""
    has_subwords = False
    """Whether `read` also takes words that the file doesn't list."""

    def __init__(self, path: Path, file: IO[bytes], shape: tuple[int, int] | None) -> None:
        """`shape` is the header's counts of words and dimensions, if there is one. `file` stands after it."""
        self.path, self.file = path, file
        self.rows: dict[str, int] = {}
        """Each word's row. Of a repeated word, the first counts."""
        self.offsets, self.lines = array("q"), array("q")
        count, self.dimensions = shape or (0, 0)
        skipped = []
        with progress(f"{path.name}: words", count or None) as advance:
            for row, (key, offset, line) in enumerate(self._entries()):
                if row == MAX_WORDS:
                    raise LexprobeError(f"{path} is over the limit of {MAX_WORDS:,} words.")
                if row % _STEP == _STEP - 1:
                    advance(_STEP)
                self.offsets.append(offset)
                self.lines.append(line)
                if problem := self._add(key, row):
                    skipped.append((line, problem))
        found = len(self.offsets)
        if found < count:
            fix = "If the file was cut short on purpose, correct the header; otherwise fetch it again."
            raise fault(path, 1, f"the header promises {count:,} words, but there are {found:,}. {fix}")
        if shape and found > count:
            report(path, [(1, f"the header promises {count:,} words. All {found:,} are read.")])
        report(path, skipped, self.unit)
        if not self.rows:
            raise LexprobeError(f"{path} has no vectors.")

    @abstractmethod
    def _entries(self) -> Iterator[tuple[bytes, int, int]]:
        """Each row's word, the offset of its numbers, and its line. Sets `dimensions` if no header did."""

    @abstractmethod
    def read(self, words: Sequence[str]) -> Floats: ...

    def _add(self, key: bytes, row: int) -> str | None:
        """Index a word, or say why not."""
        try:
            written = key.decode()
        except UnicodeDecodeError:  # word2vec's trainer cuts long words in the middle of a character
            return f"the word {key[:40]!r} is not UTF-8, and is left out."
        word = unicodedata.normalize("NFC", written)
        # Published vectors have a few words in both Unicode forms, which is nothing to correct.
        if (first := self.rows.setdefault(word, row)) != row and word == written:
            return f"{excerpt(word)} repeats {self.unit} {self.lines[first]}, whose vector is used."
        return None
