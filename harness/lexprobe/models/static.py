"""Static word vectors, read from their file on demand, so that memory holds only the words."""

import codecs
import re
import threading
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import IO

import numpy as np

from lexprobe.errors import LexprobeError
from lexprobe.inputs.text import Finding, excerpt, report, tidy
from lexprobe.inputs.vectors_binary import FASTTEXT_MAGIC, FastTextVectors, Word2VecVectors
from lexprobe.inputs.vectors_files import (
    UNPACKERS,
    WordIndex,
    as_plain_text,
    check_shape,
    open_vectors,
    table_delimiter,
)
from lexprobe.inputs.vectors_text import NUMBER, TextVectors
from lexprobe.models.loaded import LoadedModel
from lexprobe.models.spec import ModelInfo
from lexprobe.progress import progress
from lexprobe.protocols import Floats

_SUFFIXES = {".vec", ".txt", ".csv", ".tsv", ".bin", ".w2v", ".kv", ".model", *UNPACKERS}
_HEADER = re.compile(rb"[ \t]*([0-9]{1,18})[ \t]+([0-9]{1,18})[ \t\r]*\n")
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1f\ufffd]")
_BLOCK = 2_048
_HEAD = 2**14


def is_vectors_file(path: str | Path) -> bool:
    """Whether a model's name means a vectors file. A missing one counts, so that it is reported as such."""
    path = Path(path)
    if path.is_file():
        return path.suffix.lower() not in (".yaml", ".yml")
    return path.suffix.lower() in _SUFFIXES and not path.exists()


class StaticVectors(LoadedModel):
    """word2vec (text or binary), GloVe or fastText (.vec or .bin) vectors, compressed or not."""

    def __init__(self, path: str | Path) -> None:
        abilities = frozenset({"embed", "vocabulary"})
        super().__init__(
            ModelInfo(kind="static", abilities=abilities, lacks="is static vectors, with no masked-LM head")
        )
        self.path = Path(path)
        file = _open(self.path)
        weakref.finalize(self, file.close)
        self._index, self._vectors = _index_file(self.path, file)
        self.dimensions = self._vectors.dimensions
        self._lock = threading.Lock()
        self._unusable: set[str] = set()

    def __reduce__(self) -> tuple[type["StaticVectors"], tuple[Path]]:
        return StaticVectors, (self.path,)

    def vocabulary(self) -> Sequence[str]:
        """In the file's order, which is usually by frequency."""
        return [word for word in self._index.rows if word.strip()]

    def embed(self, words: Sequence[str], language: str = "en") -> Floats:
        """A row per word; zeros for an unknown one. A phrase without an entry is the mean of its words."""
        vectors = np.zeros((len(words), self.dimensions), np.float32)
        for start in range(0, len(words), _BLOCK):
            parts = [self._entries(word) for word in words[start : start + _BLOCK]]
            found = self._read(list(dict.fromkeys(entry for entries in parts for entry in entries)))
            for row, entries in enumerate(parts, start):
                usable = [found[entry] for entry in entries if entry in found]
                if usable:
                    vectors[row] = usable[0] if len(usable) == 1 else np.mean(usable, axis=0)
        return vectors

    def _entries(self, text: str) -> list[str]:
        """The entries whose mean stands for `text`."""
        if text in self._index.rows:
            return [text]
        text = tidy(text)
        for cased in (text, text.lower(), text.title(), text.upper()):
            for spelling in (cased, cased.replace(" ", "_")):
                if spelling and spelling in self._index.rows:
                    return [spelling]
        if " " in text:
            return [entry for word in text.split() for entry in self._entries(word)]
        return [text] if text and isinstance(self._vectors, FastTextVectors) else []

    def _read(self, entries: list[str]) -> dict[str, Floats]:
        if not entries:
            return {}
        with self._lock:
            vectors = self._vectors.read(entries)
        found = dict(zip(entries, vectors, strict=True))
        findings: list[Finding] = []
        for at in np.flatnonzero(~np.isfinite(vectors).all(axis=1)):
            word = entries[at]
            del found[word]
            if word in self._index.rows and word not in self._unusable:
                self._unusable.add(word)
                number = self._index.numbers[self._index.rows[word]]
                findings.append((number, f"{excerpt(word)} has NaN or infinity, so it counts as unknown."))
        report(self.path, findings, self._index.unit)
        return found


def _open(path: Path) -> IO[bytes]:
    file = open_vectors(path)
    head = file.read(_HEAD)
    file.seek(0)
    header = _HEADER.match(head)
    is_text = not (_is_binary(head[header.end() :], int(header[2])) if header else b"\0" in head)
    delimiter = table_delimiter(head) if is_text else None
    return as_plain_text(path, file, delimiter) if delimiter else file


def _index_file(
    path: Path, file: IO[bytes]
) -> tuple[WordIndex, TextVectors | Word2VecVectors | FastTextVectors]:
    """Tell the format from the first bytes, since .bin and .txt each stand for several."""
    head = file.read(_HEAD)
    if re.match(rb"\x80[\x02-\x05]|[(c]c?(gensim|copy_reg)[.\n]", head):
        raise LexprobeError(
            f"{path} is a pickle, as gensim's .kv and .model files are, and loading one can run code. If you"
            " trust it, convert it in Python: m = gensim.utils.SaveLoad.load(PATH);"
            ' getattr(m, "wv", m).save_word2vec_format("vectors.bin", binary=True)'
        )
    start = len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0
    header = _HEADER.match(head, start)
    shape = (int(header[1]), int(header[2])) if header else None
    if shape:
        check_shape(path, *shape)
    body = head[file.seek(header.end() if header else start) :]
    is_fasttext = head.startswith(FASTTEXT_MAGIC)
    is_word2vec = shape is not None and _is_binary(body, shape[1])
    if b"\0" in head and not (is_fasttext or is_word2vec):
        raise LexprobeError(
            f"{path} is neither UTF-8 text nor a word2vec or fastText .bin file. Save vectors in one of those"
            " formats; for a transformer, name its folder."
        )
    vectors: TextVectors | Word2VecVectors | FastTextVectors
    with progress(f"{path.name}: words", shape[0] if shape else None) as advance:
        index = WordIndex(path, "row" if is_fasttext or is_word2vec else "line", advance)
        if is_fasttext:
            vectors = FastTextVectors(file, index)
        elif shape and is_word2vec:
            vectors = Word2VecVectors(file, index, shape[1])
        else:
            vectors = TextVectors(file, index, shape)
    index.finish(shape[0] if shape else None)
    return index, vectors


def _is_binary(body: bytes, dimensions: int) -> bool:
    """Whether what follows word2vec's header is floats. A line of text is numbers after its word."""
    first_line = body.lstrip().partition(b"\n")[0].split()
    if sum(bool(NUMBER.fullmatch(field)) for field in first_line[1:]) >= min(dimensions, 3):
        return False
    text, _ = codecs.utf_8_decode(body, "replace", False)  # the last character may be cut
    return bool(_NOT_TEXT.search(text))
