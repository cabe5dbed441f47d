"""Choosing the layer at which a transformer's word vectors are read."""

import json
from dataclasses import replace
from functools import partial
from random import Random

from lexprobe.cache.keys import layer_scores_key
from lexprobe.files import digest
from lexprobe.methods.search import rank_by_cosine
from lexprobe.models.cached import CachedModel
from lexprobe.models.loaded import LoadedModel
from lexprobe.progress import progress
from lexprobe.protocols import Floats
from lexprobe.scoring.catalog import find_task
from lexprobe.scoring.judging import judge
from lexprobe.scoring.task import Dataset, Task
from lexprobe.stats.scores import metric

LayerScores = dict[int, dict[str, float | None]]

SAMPLED_WORDS = 1800
"""The development queries, and rarer nouns to make up the number. Neighbours are sought among these."""
_SEED = 692
"""Of 700 samples, the one whose choices were nearest to those made on all 20,000 words, for eight models."""
_DEPTH = 10
"""About the same share of the sample as the task's 100 answers are of its words."""
_TASK = "wordnet-neighbours"
_CRITERION = "map"
"""It uses all of a ranking, so it varies less between samples of words than P@1 does."""


def best_layer(model: CachedModel) -> int:
    scores = layer_scores(model)
    return max(scores, key=lambda layer: scores[layer][_CRITERION] or 0)


def layer_scores(model: CachedModel) -> LayerScores:
    """Each layer's metrics on a sample of the development split of wordnet-neighbours."""
    task = find_task(_TASK)
    key = layer_scores_key(
        model.info.embedding, digest(task.spec.version, task.data_hash, SAMPLED_WORDS, _SEED, _DEPTH)
    )
    stored = model.cache.remember(key, lambda: json.dumps(_score_layers(model, task)).encode())
    return {int(layer): metrics for layer, metrics in json.loads(stored).items()}


def _sample(dataset: Dataset) -> Dataset:
    """With only the sampled words as candidates and as gold. A query that has no gold left is dropped."""
    terms = {example.query.term for example in dataset.examples}
    others = [word for word in dataset.candidates if word not in terms][::10]
    words = terms.union(Random(_SEED).sample(others, SAMPLED_WORDS - len(terms)))
    examples = [replace(each, gold=tuple(words.intersection(each.gold))) for each in dataset.examples]
    return Dataset([example for example in examples if example.gold], sorted(words))


def _score_layers(model: CachedModel, task: Task) -> LayerScores:
    spec, sample = task.spec, _sample(task.load("dev"))
    terms, words = [example.query.term for example in sample.examples], sample.candidates
    with progress(f"{model.name}: choosing a layer", None):
        by_layer = model.call(partial(_every_layer, list(words)))
    rows = {word: row for row, word in enumerate(words)}

    def score(vectors: Floats) -> dict[str, float | None]:
        rankings = rank_by_cosine(lambda some: vectors[[rows[w] for w in some]], terms, words, _DEPTH)
        items = judge(spec, sample, rankings)
        return {name: metric(items, spec.measures[name]) for name in (spec.headline, _CRITERION)}

    return dict(enumerate(map(score, by_layer)))


def _every_layer(words: list[str], model: LoadedModel) -> Floats:
    return model.embed_layers(words, range((model.info.layers or 0) + 1))
