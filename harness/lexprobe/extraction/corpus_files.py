"""The text in a corpus's local files. `datasets` would report each file that it reads to the Hub."""

import csv
import glob
import json
import lzma
import mimetypes
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from fsspec.compression import compr
from fsspec.utils import infer_compression

from lexprobe.errors import LexprobeError
from lexprobe.inputs.text import decoded
from lexprobe.progress import notice

DEFAULT_COLUMN = "text"
READ_ERRORS = (OSError, ValueError, EOFError, csv.Error, lzma.LZMAError, zlib.error, zipfile.BadZipFile)

_CONTROL = re.compile(r"[\x00-\x06]")
_OTHER_MEDIA = ("image/", "audio/", "video/", "font/", "application/pdf")
_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_SAMPLE_CHARACTERS = 4096


def local_texts(sources: Sequence[Path], column: str) -> Iterator[str]:
    """A folder's hidden files are left out, and so are those that hold no text."""
    files = {path.resolve(): path for source in sources for path in _files_in(source)}
    skipped, has_text = [], False
    for path in files.values():
        try:
            for name, file in _unpacked(path):
                if (texts := _texts(name, file, column)) is None:
                    skipped.append(name)
                else:
                    has_text = True
                    yield from texts
        except READ_ERRORS as error:
            raise LexprobeError(
                f"can't read the corpus {path}: {error}. Give UTF-8 text or JSON lines, compressed or not."
            ) from error
    if refused := [name for name in skipped if name in sources or not has_text]:
        raise LexprobeError(
            f"can't read the corpus {refused[0]}: it is not text, or a table or JSON lines with {column!r}. "
            "Convert it, or name the column or key with --column."
        )
    if skipped:
        notice(f"Left out of the corpus, as not text: {len(skipped):,} of its files, such as {skipped[0]}.")


def _files_in(source: Path) -> list[Path]:
    # Unlike Path.glob, this one passes over hidden folders and follows links.
    names = glob.glob("**", root_dir=source, recursive=True) if source.is_dir() else [""]  # noqa: PTH207
    files = sorted(filter(Path.is_file, (source / name for name in names)))
    if not files:
        raise LexprobeError(f"there is no corpus file at {source}. Check the path.")
    return files


def _unpacked(path: Path) -> Iterator[tuple[Path, IO[bytes]]]:
    if path.suffix != ".zip":
        with path.open("rb") as file:
            compression = infer_compression(path.name)
            yield path, compr[compression](file, mode="rb") if compression else file
        return
    with zipfile.ZipFile(path) as archive:
        for member in sorted(archive.namelist()):
            if not (member.endswith("/") or member.startswith(".") or "/." in member):
                yield path / member, archive.open(member)


def _texts(name: Path, binary: IO[bytes], column: str) -> Iterable[str] | None:
    """None for a file of another kind."""
    media, _ = mimetypes.guess_type(name.name)
    file = decoded(binary, errors="replace")
    if (media or "").startswith(_OTHER_MEDIA) or _CONTROL.search(file.read(_SAMPLE_CHARACTERS)):
        return None
    file.seek(0)
    file.reconfigure(errors="strict")
    first_line = next((line for line in file if line.strip()), "")
    file.seek(0)
    with suppress(ValueError):
        if isinstance(record := json.loads(first_line), dict):
            return _json_texts(file, column) if column in record else None
    if {".json", ".jsonl"}.intersection(name.suffixes):
        return None
    for suffix, delimiter in _DELIMITERS.items():
        if suffix in name.suffixes:
            if column in next(csv.reader([first_line], delimiter=delimiter)):
                return (row[column] or "" for row in csv.DictReader(file, delimiter=delimiter))
            if column != DEFAULT_COLUMN:  # The user named it, so reading every column would be wrong.
                return None
    return file


def _json_texts(lines: Iterable[str], column: str) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        record = json.loads(line) if line.strip() else {}
        if not (isinstance(record, dict) and isinstance(text := record.get(column) or "", str)):
            raise ValueError(f"line {number} has no text under {column!r}")
        yield text
