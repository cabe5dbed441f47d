"""Telling a vectors file's format from its first bytes, since .bin and .txt each stand for several."""

import codecs
import re
from pathlib import Path
from typing import IO

from lexprobe.errors import LexprobeError
from lexprobe.inputs.vectors_binary import FASTTEXT_MAGIC, FastTextVectors, Word2VecVectors
from lexprobe.inputs.vectors_files import NUMBER, Vectors, check_shape, unpacked
from lexprobe.inputs.vectors_tables import as_plain_text, table_delimiter
from lexprobe.inputs.vectors_text import TextVectors

_HEADER = re.compile(rb"[ \t]*([0-9]{1,18})[ \t]+([0-9]{1,18})[ \t\r]*\n")
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1f\ufffd]")
_HEAD = 2**14


def open_vectors(path: Path) -> IO[bytes]:
    """The file in a form that `read_vectors` takes: unpacked, and a spreadsheet's table made plain."""
    file = unpacked(path)
    head = file.read(_HEAD)
    file.seek(0)
    header = _HEADER.match(head)
    is_text = not (_is_binary(head[header.end() :], int(header[2])) if header else b"\0" in head)
    delimiter = table_delimiter(head) if is_text else None
    return as_plain_text(path, file, delimiter) if delimiter else file


def read_vectors(path: Path, file: IO[bytes]) -> Vectors:
    head = file.read(_HEAD)
    if re.match(rb"\x80[\x02-\x05]|[(c]c?(gensim|copy_reg)[.\n]", head):
        raise LexprobeError(
            f"{path} is a pickle, as gensim's .kv and .model files are, and loading one can run code. If you"
            " trust it, convert it in Python: m = gensim.utils.SaveLoad.load(PATH);"
            ' getattr(m, "wv", m).save_word2vec_format("vectors.bin", binary=True)'
        )
    if head.startswith(FASTTEXT_MAGIC):
        file.seek(0)
        return FastTextVectors(path, file, None)
    start = len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0
    shape = None
    if header := _HEADER.match(head, start):
        start, shape = header.end(), (int(header[1]), int(header[2]))
        check_shape(path, *shape)
    file.seek(start)
    if shape and _is_binary(head[start:], shape[1]):
        return Word2VecVectors(path, file, shape)
    if b"\0" in head:
        raise LexprobeError(
            f"{path} is neither UTF-8 text nor a word2vec or fastText .bin file. Save vectors in one of those"
            " formats; for a transformer, name its folder."
        )
    return TextVectors(path, file, shape)


def _is_binary(body: bytes, dimensions: int) -> bool:
    """Whether what follows word2vec's header is floats. A line of text is numbers after its word."""
    first_line = body.lstrip().partition(b"\n")[0].split()
    if sum(bool(NUMBER.fullmatch(field)) for field in first_line[1:]) >= min(dimensions, 3):
        return False
    text, _ = codecs.utf_8_decode(body, "replace", False)  # the last character may be cut
    return bool(_NOT_TEXT.search(text))
