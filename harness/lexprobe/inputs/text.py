"""A user's file as text, and how a place in it is named in a message."""

import io
import json
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from lexprobe.errors import LexprobeError
from lexprobe.progress import notice

MAX_BYTES = 128 * 2**20
MAX_LINES = 5_000_000
NOTICES_SHOWN = 10

Finding = tuple[int, str]
"""A line, and what is odd about it."""

# Copying from a web page or joining files leaves these: zero-width space, word joiner, byte-order mark.
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u2060\ufeff"))


def fault(path: Path, line: int, message: str) -> LexprobeError:
    return LexprobeError(f"{path}, line {line}: {message}")


def report(path: Path, findings: Sequence[Finding], unit: str = "line") -> None:
    """Show the first few findings of one kind, and count the rest."""
    for line, message in findings[:NOTICES_SHOWN]:
        notice(f"{path}, {unit} {line}: {message}")
    if len(findings) > NOTICES_SHOWN:
        notice(f"{path}: {len(findings) - NOTICES_SHOWN:,} more like that.")


def excerpt(text: str) -> str:
    return repr(text if len(text) <= 80 else text[:77] + "...")


def tidy(text: str) -> str:
    """A word or phrase in NFC, with single plain spaces inside and none around."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def require_file(path: Path) -> None:
    if path.is_dir():
        raise LexprobeError(f"{path} is a folder. Name a file.")
    if not path.exists():
        raise LexprobeError(f"{path}: no such file. Check the path.")


def read_bytes(path: Path, max_bytes: int = MAX_BYTES) -> bytes:
    require_file(path)
    with path.open("rb") as file:
        content = file.read(max_bytes + 1)
    if len(content) > max_bytes:
        raise LexprobeError(f"{path} is over the limit of {max_bytes:,} bytes for a file of its kind.")
    return content


def decoded(file: IO[bytes], errors: str = "strict") -> io.TextIOWrapper:
    """A seekable file's bytes as a stream of text: UTF-8 or UTF-16, with \\n for every kind of line end."""
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    return io.TextIOWrapper(file, encoding, errors)


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    """The text of a UTF-8 or UTF-16 file, in NFC, with \\n for every kind of line end.

    A legacy code page is refused: nothing in a file says which one it is, and a guess would change words.
    """
    fix = "is not UTF-8 text. Save the file as UTF-8 (in Excel, choose CSV UTF-8)."
    content = read_bytes(path, max_bytes)
    try:
        text = decoded(io.BytesIO(content)).read()
    except UnicodeDecodeError as error:
        raise fault(path, error.object.count(b"\n", 0, error.start) + 1, f"this {fix}") from None
    if "\0" in text:
        raise LexprobeError(f"{path} {fix}")
    if text.count("\n") > MAX_LINES:
        raise LexprobeError(f"{path} is over the limit of {MAX_LINES:,} lines.")
    return unicodedata.normalize("NFC", text)


def read_lines(path: Path) -> list[str]:
    # str.splitlines would also break at U+0085 and U+2028, which no editor counts as a line end.
    text = read_text(path)
    return text.removesuffix("\n").split("\n") if text else []
