"""The default objective. Each step takes some neighbours, some hypernyms and some sentences to replay."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from math import ceil
from pathlib import Path
from random import Random
from typing import TypeVar

import torch
from torch import Tensor
from torch.optim import AdamW

from lexprobe.injection.adapters import Adapters
from lexprobe.injection.encoder import TrainableEncoder
from lexprobe.injection.hypernym_loss import HypernymLoss
from lexprobe.injection.neighbour_loss import FEWEST_WORDS, NeighbourLoss
from lexprobe.injection.replay import CostMeter, MaskedTexts, replay_loss, scale_down_if_harmful
from lexprobe.injection.training import train
from lexprobe.inputs.relations import Relation
from lexprobe.models.transformer.layers import layer_stack
from lexprobe.records import Cost, Recipe
from lexprobe.words import is_word, lower, tokenise

T = TypeVar("T")

USUAL_EPOCHS = 2.5
FEWEST_STEPS = 60
"""Unless the epochs are given. Fewer steps teach little, however small the table."""
HYPONYMS_PER_STEP = 20
SENTENCES_PER_STEP = 10
HYPERNYM_WEIGHT = 0.5
HIGHEST = 2 / 3

_WORDS_FOR_HIGHEST = 8000
_SHARE_ON_TARGETS = 0.2
"""Of the steps. After them the bank of neighbours holds the model's own vectors."""
_BETAS = (0.9, 0.98)
_LARGEST_GRADIENT = 1.0


@dataclass(frozen=True)
class Step:
    number: int
    rows: list[int]
    hyponyms: list[str]
    sentences: list[str]
    seed: int


def word_height(relations: Sequence[Relation]) -> float:
    """How far up the layers a word's vector is trained, as a share of them.

    High layers end up best, but they start worst, and it takes thousands of words to tune them.
    """
    words = {word for each in relations if each.kind == "neighbour" for word in each.upwards}
    return HIGHEST * min(1, len(words) / _WORDS_FOR_HIGHEST)


def retrofit(
    encoder: TrainableEncoder,
    relations: Sequence[Relation],
    sentences: Sequence[str],
    meter: CostMeter,
    recipe: Recipe,
    checkpoint: Path,
) -> Cost:
    for_head = [each for each in relations if not trains_vectors(encoder, each)]
    for_vectors = [each for each in relations if trains_vectors(encoder, each)]
    encoder.whole.requires_grad_(False)
    hypernyms = HypernymLoss(for_head, encoder, recipe.templates)
    neighbours = (
        NeighbourLoss(for_vectors, _anchors(for_vectors, sentences, encoder), encoder)
        if for_vectors
        else None
    )
    adapters = Adapters(layer_stack(encoder.body)[: recipe.train_layers] or [encoder.body], recipe.seed)
    steps = plan_steps(len(neighbours.words) if neighbours else 0, hypernyms.terms, sentences, recipe)
    first_encoded = ceil(_SHARE_ON_TARGETS * len(steps))
    replay = 1 if recipe.replay is None else recipe.replay

    def loss(step: Step) -> Tensor:
        random, parts = Random(step.seed), []
        if neighbours:
            if step.number == first_encoded:
                neighbours.encode_bank()
            parts.append(neighbours.loss(step.rows, step.seed, updates_bank=step.number >= first_encoded))
        if step.hyponyms:
            parts.append(HYPERNYM_WEIGHT * hypernyms.loss(step.hyponyms, random))
        if replay:
            parts.append(
                replay * replay_loss(encoder, adapters, MaskedTexts.of(encoder, step.sentences, random))
            )
        return torch.stack(parts).sum()

    optimiser = AdamW(adapters.parameters(), recipe.learning_rate, _BETAS, weight_decay=0, fused=True)
    train(
        steps,
        loss,
        [adapters, neighbours] if neighbours else [adapters],
        [optimiser],
        checkpoint,
        _LARGEST_GRADIENT,
    )
    cost = scale_down_if_harmful(adapters, meter) if recipe.replay is None else meter.cost()
    adapters.merge()
    return cost


def trains_vectors(encoder: TrainableEncoder, relation: Relation) -> bool:
    """A model without a masked-LM head is asked for hypernyms by cosine, so it learns them as neighbours."""
    return relation.kind == "neighbour" or encoder.head is None


def plan_steps(words: int, hyponyms: Sequence[str], sentences: Sequence[str], recipe: Recipe) -> list[Step]:
    """An epoch takes every word and every hyponym at least once."""
    per_epoch = max(words / recipe.batch_size, len(hyponyms) / HYPONYMS_PER_STEP)
    count = (
        ceil(recipe.epochs * per_epoch)
        if recipe.epochs
        else max(FEWEST_STEPS, ceil(USUAL_EPOCHS * per_epoch))
    )
    random = Random(recipe.seed)
    rows = _batches(range(words), recipe.batch_size, random)
    terms = _batches(hyponyms, HYPONYMS_PER_STEP, random)
    replayed = _batches(sentences, SENTENCES_PER_STEP, random)
    return [Step(at, next(rows), next(terms), next(replayed), random.getrandbits(32)) for at in range(count)]


def _batches(items: Sequence[T], size: int, random: Random) -> Iterator[list[T]]:
    """Without end, through one shuffle after another."""

    def shuffles() -> Iterator[T]:
        while items:
            yield from random.sample(items, len(items))

    stream = shuffles()
    while True:
        yield list(islice(stream, size))


def _anchors(relations: Sequence[Relation], sentences: Sequence[str], encoder: TrainableEncoder) -> list[str]:
    taught = {word for relation in relations for word in (relation.word1, relation.word2)}
    if len(taught) >= FEWEST_WORDS:
        return []
    used = {word for sentence in sentences for word in tokenise(lower(sentence)) if is_word(word)}
    others = sorted(used - set(map(lower, taught)))
    anchors = Random(0).sample(others, min(len(others), FEWEST_WORDS - len(taught)))
    return sorted(set(anchors) - encoder.prepare(anchors))
