"""Static word vectors, read from their file on demand, so that memory holds only the words."""

import threading
import weakref
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lexprobe.inputs.text import Finding, excerpt, report, tidy
from lexprobe.inputs.vectors import open_vectors, read_vectors
from lexprobe.inputs.vectors_files import UNPACKERS
from lexprobe.models.loaded import LoadedModel
from lexprobe.models.spec import ModelInfo
from lexprobe.protocols import Floats
from lexprobe.words import lower, title, upper

_SUFFIXES = {".vec", ".txt", ".csv", ".tsv", ".bin", ".w2v", ".kv", ".model", *UNPACKERS}
_BLOCK = 2_048


def is_vectors_file(path: str | Path) -> bool:
    """Whether a model's name is a vectors file's. A missing file counts, so that the error says so."""
    path = Path(path)
    if path.is_file():
        return path.suffix.lower() not in (".yaml", ".yml")
    return path.suffix.lower() in _SUFFIXES and not path.exists()


class StaticVectors(LoadedModel):
    """word2vec (text or binary), GloVe or fastText (.vec or .bin) vectors, compressed or not."""

    def __init__(self, path: str | Path) -> None:
        lacks = "is static vectors, with no masked-LM head"
        super().__init__(ModelInfo(kind="static", abilities=frozenset({"embed", "vocabulary"}), lacks=lacks))
        self.path = Path(path)
        file = open_vectors(self.path)
        weakref.finalize(self, file.close)
        self._vectors = read_vectors(self.path, file)
        self.dimensions = self._vectors.dimensions
        self.info = self.info.model_copy(update={"parameters": len(self._vectors.rows) * self.dimensions})
        self._lock = threading.Lock()
        self._reported: set[str] = set()

    def __reduce__(self) -> tuple[type["StaticVectors"], tuple[Path]]:
        return StaticVectors, (self.path,)

    def vocabulary(self) -> Sequence[str]:
        """In the file's order, which is usually by frequency."""
        return [word for word in self._vectors.rows if word.strip()]

    def embed(self, words: Sequence[str], language: str = "en") -> Floats:
        """A row per word; zeros for an unknown one. A phrase without an entry is the mean of its words."""
        vectors = np.zeros((len(words), self.dimensions), np.float32)
        for start in range(0, len(words), _BLOCK):
            parts = [self._entries(word, language) for word in words[start : start + _BLOCK]]
            found = self._read(list(dict.fromkeys(entry for entries in parts for entry in entries)))
            for row, entries in enumerate(parts, start):
                usable = [found[entry] for entry in entries if entry in found]
                if usable:
                    vectors[row] = usable[0] if len(usable) == 1 else np.mean(usable, axis=0)
        return vectors

    def spell(self, words: Sequence[str], language: str = "en") -> list[str]:
        """Each word as the vocabulary has it, or as it is if that lacks it."""
        return [self._entry(word, language) or word for word in words]

    def _entry(self, text: str, language: str) -> str | None:
        if text in self._vectors.rows:
            return text
        text = tidy(text)
        for cased in (text, lower(text, language), title(text, language), upper(text, language)):
            for spelling in (cased, cased.replace(" ", "_")):
                if spelling and spelling in self._vectors.rows:
                    return spelling
        return None

    def _entries(self, text: str, language: str) -> list[str]:
        """The entries whose mean stands for `text`."""
        if entry := self._entry(text, language):
            return [entry]
        words = tidy(text).split()
        if len(words) > 1:
            return [entry for word in words for entry in self._entries(word, language)]
        return words if self._vectors.has_subwords else []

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
            if word in self._vectors.rows and word not in self._reported:
                self._reported.add(word)
                line = self._vectors.lines[self._vectors.rows[word]]
                findings.append((line, f"{excerpt(word)} has NaN or infinity, so it counts as unknown."))
        report(self.path, findings, self._vectors.unit)
        return found
