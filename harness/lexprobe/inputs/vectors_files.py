"""Opening a vectors file, and the index from its words to their places in it."""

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
from array import array
from collections.abc import Callable
from pathlib import Path
from typing import IO

from lexprobe.errors import LexprobeError
from lexprobe.files import cache_folder
from lexprobe.inputs.text import Finding, excerpt, report, require_file

MAX_DIMENSIONS = 65_536
MAX_WORDS = 50_000_000
BUFFER = 2**20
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
    """The file's bytes, open for random access. A compressed one is unpacked into a nameless file."""
    require_file(path)
    unpack = UNPACKERS.get(path.suffix.lower())
    if unpack is None:
        return path.open("rb")
    scratch = scratch_file()
    try:
        with unpack(path) as packed:
            shutil.copyfileobj(packed, scratch, BUFFER)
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


class WordIndex:
    """Each word's row, and each row's offset in the file. Of a repeated word, the first row counts."""

    def __init__(self, path: Path, unit: str, advance: Callable[[int], None]) -> None:
        self.rows: dict[str, int] = {}
        self.offsets = array("q")
        self.numbers = array("q")
        """What a message calls each row: its line in a text file, its count in a binary one."""
        self.path = path
        self.unit = unit
        self._advance = advance
        self._skipped: list[Finding] = []

    def add(self, key: bytes, offset: int, number: int) -> None:
        row = len(self.offsets)
        if row == MAX_WORDS:
            raise LexprobeError(f"{self.path} is over the limit of {MAX_WORDS:,} words.")
        if row % _STEP == _STEP - 1:
            self._advance(_STEP)
        self.offsets.append(offset)
        self.numbers.append(number)
        try:
            written = key.decode()
        except UnicodeDecodeError:  # word2vec's trainer cuts long words in the middle of a character
            self._skipped.append((number, f"the word {key[:40]!r} is not UTF-8, and is left out."))
            return
        word = unicodedata.normalize("NFC", written)
        # Published vectors have a few words in both Unicode forms, which is nothing to correct.
        if (first := self.rows.setdefault(word, row)) != row and word == written:
            earlier = f"{self.unit} {self.numbers[first]}"
            self._skipped.append((number, f"{excerpt(word)} repeats {earlier}, whose vector is used."))

    def finish(self, promised: int | None) -> None:
        """Hold the rows against the header's count, and report those that were left out."""
        found = len(self.offsets)
        if promised is not None and found < promised:
            raise LexprobeError(
                f"{self.path}, line 1: the header promises {promised:,} words, but there are {found:,}."
                " If the file was cut short on purpose, correct the header; otherwise fetch it again."
            )
        if promised is not None and found > promised:
            report(self.path, [(1, f"the header promises {promised:,} words. All {found:,} are read.")])
        report(self.path, self._skipped, self.unit)
        if not self.rows:
            raise LexprobeError(f"{self.path} has no vectors.")
