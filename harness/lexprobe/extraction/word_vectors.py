"""Static vectors: trained on a corpus with gensim, and written in formats that any tool reads."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import NonNegativeInt, PositiveInt

from lexprobe.errors import LexprobeError
from lexprobe.extraction.corpus import Corpus, tokenise
from lexprobe.files import drafting
from lexprobe.progress import notice
from lexprobe.protocols import Floats
from lexprobe.records import Record

Algorithm = Literal["skip-gram", "fasttext"]


class VectorTraining(Record):
    algorithm: Algorithm = "skip-gram"
    dimensions: PositiveInt = 200
    epochs: PositiveInt = 4
    window: PositiveInt = 2
    """A narrow window favours words of the same kind over words of the same topic."""
    min_count: PositiveInt = 10
    seed: NonNegativeInt = 0
    threads: PositiveInt = 1
    """With more than one, two runs differ."""


def train_vectors(corpus: Corpus, out: Path, training: VectorTraining) -> None:
    """Write word2vec's binary format or, for fastText, its own, which keeps the subwords."""
    try:
        from gensim.models import FastText, Word2Vec
        from gensim.models.fasttext import save_facebook_model
    except ImportError as error:
        raise LexprobeError(
            "training vectors needs gensim. Install it with `pip install gensim` (on Python 3.14, that takes "
            "a C compiler), or give ready-made ones with --vectors."
        ) from error

    settings = {
        "sg": 1,
        "sample": 1e-4,
        "alpha": 0.05,
        "vector_size": training.dimensions,
        "window": training.window,
        "min_count": training.min_count,
        "seed": training.seed,
        "workers": training.threads,
    }
    subwords = training.algorithm == "fasttext"
    model = FastText(**settings, min_n=4, max_n=5, bucket=300_000) if subwords else Word2Vec(**settings)
    with drafting(out) as tokens:
        # gensim reads a file of tokens several times faster than a Python iterator.
        with tokens.open("w", encoding="utf-8") as file:
            for paragraph in corpus.paragraphs():
                print(*(token for token in tokenise(paragraph) if token[0].isalnum()), file=file)
        model.build_vocab(corpus_file=str(tokens))
        if len(model.wv) == 0:
            raise LexprobeError(
                f"no word occurs {training.min_count} times in the corpus. Lower --min-count or add text."
            )
        notice(f"Training {training.algorithm} on {model.corpus_total_words:,} words")
        model.train(corpus_file=str(tokens), total_words=model.corpus_total_words, epochs=training.epochs)
    if subwords:
        save_facebook_model(model, str(out))
    else:
        model.wv.save_word2vec_format(str(out), binary=True)


def write_vectors(out: Path, words: Sequence[str], vectors: Floats) -> None:
    """Write word2vec's binary format, in which a phrase has underscores for spaces."""
    with out.open("wb") as file:
        file.write(f"{len(words)} {vectors.shape[1]}\n".encode())
        for word, vector in zip(words, vectors, strict=True):
            file.write("_".join(word.split()).encode() + b" " + vector.astype("<f4").tobytes())
