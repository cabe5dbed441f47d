"""Choosing the layer at which a transformer's word vectors are read."""

import json
from contextlib import ExitStack
from tempfile import TemporaryFile

import numpy as np

from lexprobe.cache.keys import layer_scores_key
from lexprobe.methods.search import rank_by_cosine
from lexprobe.models.cached import CachedModel
from lexprobe.protocols import Floats
from lexprobe.scoring.catalog import find_task
from lexprobe.scoring.judging import judge
from lexprobe.scoring.task import Task
from lexprobe.stats.scores import metric

LayerScores = dict[int, dict[str, float | None]]

_TASK = "wordnet-neighbours"
_CRITERION = "map"
"""It uses all of a ranking, so it varies less between samples of queries than P@1 does."""


def best_layer(model: CachedModel) -> int:
    return _best(layer_scores(model))


def layer_scores(model: CachedModel) -> LayerScores:
    """Each layer's metrics on the development split of wordnet-neighbours."""
    task = find_task(_TASK)
    key = layer_scores_key(model.info.reading, task.data_hash)
    stored = model.cache.remember(key, lambda: json.dumps(_score_layers(model, task)).encode())
    return {int(layer): metrics for layer, metrics in json.loads(stored).items()}


def _best(scores: LayerScores) -> int:
    return max(scores, key=lambda layer: scores[layer][_CRITERION] or 0)


def _score_layers(model: CachedModel, task: Task) -> LayerScores:
    spec, dataset = task.spec, task.load("dev")
    terms = [example.query.term for example in dataset.examples]
    words = sorted({*terms, *dataset.candidates}, key=lambda word: (len(word), word))
    rows = {word: row for row, word in enumerate(words)}
    with ExitStack() as stack:
        # All layers at once would take a gigabyte or more, so they wait on disk.
        files = [stack.enter_context(TemporaryFile()) for _ in range((model.info.layers or 0) + 1)]
        for block in model.call_each(
            [
                lambda m, b=words[s : s + 1024]: m.embed_layers(b, range(len(files)))
                for s in range(0, len(words), 1024)
            ]
        ):
            for file, vectors in zip(files, block, strict=True):
                file.write(vectors.tobytes())

        def read(layer: int) -> Floats:
            files[layer].seek(0)
            return np.frombuffer(files[layer].read(), dtype=np.float32).reshape(len(words), -1)

        def score(vectors: Floats) -> dict[str, float | None]:
            rankings = rank_by_cosine(
                lambda ws: vectors[[rows[w] for w in ws]], terms, dataset.candidates, spec.depth
            )
            items = judge(spec, dataset, rankings)
            return {name: metric(items, spec.measures[name]) for name in (spec.headline, _CRITERION)}

        scores = {layer: score(read(layer)) for layer in range(len(files))}
    return scores
