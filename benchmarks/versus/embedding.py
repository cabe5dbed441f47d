"""A vector for each noun: the mean of the top layer over all its tokens, which both sides can give."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from lexprobe.protocols import Floats
from lexprobe.scoring.catalog import find_task

from benchmarks.versus.job import BERT, Agreement, Job, Side, spread
from benchmarks.versus.models import device, uncached
from benchmarks.versus.products import Counted, counted

_BEST_BATCH = 128
"""On the processor of docs/speed.md. The extras try the others."""
_TOLERANCE = 1e-4


def nouns(_model: str, size: int) -> list[str]:
    return spread(find_task("wordnet-neighbours").load("test").candidates, size)


def ours(name: str, words: list[str], precision: str = "float32") -> Callable[[], Counted]:
    model = uncached(name, precision=precision)
    if (top := model.info.layers) is not None:
        # By default it would stop at a lower layer, and so do less work than its peer.
        model.backend.close()
        model = uncached(name, precision=precision, layer=top, pooling="mean")
    model.embed([f"warm-up {number}" for number in range(16)])
    return counted(lambda: model.embed(words))


def encode(name: str, words: list[str], batch_size: int) -> Callable[[], Floats]:
    model = _encoder(name)
    model.encode(words[:16])
    return partial(model.encode, words, batch_size=batch_size)


@cache
def _encoder(name: str) -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(name, device=device(), model_kwargs={"dtype": "float32"})


def same_vectors(first: Counted, second: Counted | Floats) -> Agreement:
    theirs = second.answers if isinstance(second, Counted) else second
    gap = (np.linalg.norm(first.answers - theirs, axis=1) / np.linalg.norm(theirs, axis=1)).max()
    return Agreement(bool(gap <= _TOLERANCE), f"vectors within {gap:.0e} of their length")


JOB = Job(
    unit="words",
    usual=1000,
    inputs=nouns,
    sides=(
        Side("lexprobe", ours),
        *(
            Side(f"encode, batches of {size}", partial(encode, batch_size=size), extra=size != _BEST_BATCH)
            for size in (32, 64, 128, 256)
        ),
        Side("lexprobe, bfloat16", partial(ours, precision="bfloat16"), extra=True, approximate=True),
    ),
    agreement=same_vectors,
    target=3,
    models=(BERT, "sentence-transformers/all-MiniLM-L6-v2"),
    operations=lambda answers: answers.operations,
)
