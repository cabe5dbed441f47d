"""Each query's 100 nearest of 20,000 nouns in a vectors file, and the metrics of wordnet-neighbours."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

import lexprobe
import numpy as np
from lexprobe.scoring.catalog import find_task
from lexprobe.scoring.task import Example

from benchmarks.versus.job import Agreement, Job, Side, spread
from benchmarks.versus.models import uncached

_TASK = "wordnet-neighbours"
_DIMENSIONS = 300
_QUERIES = 10_305
_TREC_NAMES = {"p@1": "P_1", "p@5": "P_5", "p@10": "P_10", "map": "map", "r-precision": "Rprec"}
_TOLERANCE = 1e-4


class Space(NamedTuple):
    file: Path
    examples: Sequence[Example]
    candidates: Sequence[str]


class Scores(NamedTuple):
    metrics: dict[str, float | None]
    operations: int = 0


def space(_model: str, size: int) -> Space:
    """Seeded vectors that lean towards their gold neighbours'. Past the task's nouns, made-up candidates."""
    from gensim.models import KeyedVectors

    dataset = find_task(_TASK).load("test")
    nouns = dataset.candidates
    if size < len(nouns):
        dataset = replace(dataset, examples=spread(dataset.examples, _QUERIES * size // len(nouns)))
    words = sorted([*nouns, *(f"noun{number}" for number in range(size - len(nouns)))])
    rows = {word: row for row, word in enumerate(words)}
    noise = np.random.default_rng(0).standard_normal((len(words), _DIMENSIONS), dtype=np.float32)
    vectors = noise.copy()
    for example in dataset.examples:
        vectors[rows[example.query.term]] += 0.2 * noise[[rows[word] for word in example.gold[:20]]].sum(0)
    table = KeyedVectors(_DIMENSIONS)
    table.add_vectors(words, vectors)
    table.save_word2vec_format(file := Path(mkdtemp(), "vectors.bin"), binary=True)
    return Space(file, dataset.examples, words)


def ours(_model: str, inputs: Space) -> Callable[[], Scores]:
    """Its time includes the intervals, breakdowns and provenance that come with every result."""
    model = uncached(str(inputs.file))
    dataset = replace(find_task(_TASK).load("test"), examples=inputs.examples, candidates=inputs.candidates)
    task = replace(find_task(_TASK), load=lambda _split: dataset)
    lexprobe.evaluate(model, task, "cosine", limit=16, cache=False)
    operations = 2 * len(inputs.examples) * len(inputs.candidates) * _DIMENSIONS
    return lambda: Scores(lexprobe.evaluate(model, task, "cosine", cache=False)[0].metrics, operations)


def gensim(_model: str, inputs: Space) -> Callable[[], Scores]:
    import pytrec_eval
    from gensim.models import KeyedVectors

    vectors = KeyedVectors.load_word2vec_format(inputs.file, binary=True)
    vectors.fill_norms()
    gold = {example.query.term: dict.fromkeys(example.gold, 1) for example in inputs.examples}

    def run() -> Scores:
        rankings = {term: dict(vectors.most_similar(term, topn=100)) for term in gold}
        scores = pytrec_eval.RelevanceEvaluator(gold, set(_TREC_NAMES.values())).evaluate(rankings).values()
        return Scores({name: np.mean([s[trec] for s in scores]) for name, trec in _TREC_NAMES.items()})

    return run


def same_metrics(first: Scores, second: Scores) -> Agreement:
    gap = max(abs(first.metrics[name] - second.metrics[name]) for name in _TREC_NAMES)
    return Agreement(bool(gap <= _TOLERANCE), f"five metrics within {gap:.0e}")


JOB = Job(
    unit="candidates",
    usual=20_000,
    inputs=space,
    sides=(Side("lexprobe", ours), Side("gensim and pytrec_eval", gensim)),
    agreement=same_metrics,
    target=5,
    models=(),
    operations=lambda answers: answers.operations,
)
