"""A corpus as a stream of paragraphs."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from lexprobe import words
from lexprobe.errors import LexprobeError
from lexprobe.extraction.corpus_files import DEFAULT_COLUMN, READ_ERRORS, local_texts
from lexprobe.files import digest
from lexprobe.progress import progress

_MARKUP = re.compile(r"</?(?:doc|br)\b[^<>]*>|formula_\d+")
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*(:.+)?")
_FILE_SUFFIXES = (".txt", ".json", ".jsonl", ".csv", ".tsv", ".gz", ".xz", ".bz2", ".zst", ".zip")
_ROWS_AT_ONCE = 1000
_SENTENCE_END = re.compile(r"(?<=\w{3}[.!?])\s+|(?<=[。！？।؟])")
_SAMPLED_PARAGRAPHS = 100_000
_FEWEST_SENTENCES, _MOST_SENTENCES = 10, 20_000
_SHORTEST_SENTENCE = 12
"""In characters."""


def tokenise(paragraph: str) -> list[str]:
    """Lower-case words, and the punctuation between them."""
    return words.tokenise(words.lower(paragraph))


@dataclass(frozen=True)
class Corpus:
    """Files (compressed or not) and folders of them, or one Hub data set as ID or ID:CONFIG."""

    sources: Sequence[str | Path]
    column: str = DEFAULT_COLUMN
    """Where a data set, a table or a file of JSON lines has its text."""
    limit: int | None = None
    """Stop after this many paragraphs."""

    def paragraphs(self) -> Iterator[str]:
        """Each line that holds text, with composed accents, and without WikiExtractor's tags."""
        lines = (_MARKUP.sub(" ", line).strip() for text in self._texts() for line in text.splitlines())
        return islice((unicodedata.normalize("NFC", line) for line in lines if line), self.limit)

    def _texts(self) -> Iterator[str]:
        if len(self.sources) == 1 and _is_hub_id(self.sources[0]):
            texts = _hub_texts(str(self.sources[0]), self.column)
        else:
            texts = local_texts([Path(source) for source in self.sources], self.column)
        with progress("Reading the corpus", None) as advance:
            for number, text in enumerate(texts, 1):
                yield text
                if number % _ROWS_AT_ONCE == 0:
                    advance(_ROWS_AT_ONCE)


CorpusLike = Corpus | str | Path | Sequence[str | Path]


def as_corpus(corpus: CorpusLike) -> Corpus:
    if isinstance(corpus, Corpus):
        return corpus
    return Corpus([corpus] if isinstance(corpus, str | Path) else corpus)


def sample_sentences(corpus: CorpusLike) -> list[str]:
    """Distinct sentences from the corpus's start, in an order that doesn't depend on theirs."""
    paragraphs = islice(as_corpus(corpus).paragraphs(), _SAMPLED_PARAGRAPHS)
    sentences = {each.strip() for paragraph in paragraphs for each in _SENTENCE_END.split(paragraph)}
    sample = sorted((each for each in sentences if len(each) >= _SHORTEST_SENTENCE), key=digest)
    if len(sample) < _FEWEST_SENTENCES:
        raise LexprobeError(
            f"the corpus has {len(sample)} different sentences, and needs {_FEWEST_SENTENCES}. "
            "Give more text, or leave --corpus out."
        )
    return sample[:_MOST_SENTENCES]


def _is_hub_id(source: str | Path) -> bool:
    """A mistyped path must not be sent to the Hub."""
    if isinstance(source, Path) or source.endswith(_FILE_SUFFIXES) or Path(source).exists():
        return False
    return bool(_HUB_ID.fullmatch(source))


def _hub_texts(source: str, column: str) -> Iterator[str]:
    from datasets import load_dataset

    name, _, configuration = source.partition(":")
    try:
        splits = load_dataset(name, configuration or None, streaming=True)
        for batch in splits.get("train", next(iter(splits.values()))).iter(_ROWS_AT_ONCE):
            if column not in batch:
                raise LexprobeError(f"{source} has no column {column!r}. Name one of {', '.join(batch)}.")
            yield from filter(None, batch[column])
    except READ_ERRORS as error:
        raise LexprobeError(
            f"can't read the corpus {source}: {error}. Give a path, or a Hub data set as ID or ID:CONFIG."
        ) from error
