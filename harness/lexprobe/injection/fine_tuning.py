"""Training all of an encoder's weights on pairs alone, as the `lexfit` and `graded` objectives do."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from torch import nn
from torch.optim import AdamW, Optimizer, SparseAdam

from lexprobe.injection.encoder import TrainableEncoder
from lexprobe.injection.graded_loss import GradedLoss
from lexprobe.injection.ranking_loss import RankingLoss
from lexprobe.injection.training import train
from lexprobe.inputs.relations import Relation
from lexprobe.records import Recipe

_EMBEDDING_BETAS = (0.5, 0.9)
"""A row of the embedding table may be updated once an epoch, so a long memory of its gradient would lag."""


def fine_tune(
    encoder: TrainableEncoder, pairs: Sequence[Relation], recipe: Recipe, checkpoint: Path
) -> float:
    """Returns the mean loss."""
    assert recipe.epochs
    objective = GradedLoss(pairs, encoder) if recipe.objective == "graded" else RankingLoss(pairs)
    batches: list[Any] = []
    for epoch in range(recipe.epochs):
        batches += objective.epoch(Random(f"{recipe.seed} {epoch}"), recipe.batch_size)
    loss = partial(objective.loss, encode=encoder)
    return train(batches, loss, [encoder.whole, objective], _optimisers(encoder, recipe), checkpoint)


def _optimisers(encoder: TrainableEncoder, recipe: Recipe) -> list[Optimizer]:
    table = encoder.body.get_input_embeddings()
    assert isinstance(table, nn.Embedding)
    # A step touches few of the table's rows, so a dense update of it would be mostly waste.
    table.sparse = True
    table.requires_grad_(recipe.embedding_learning_rate > 0)
    others = [parameter for parameter in encoder.whole.parameters() if parameter is not table.weight]
    optimisers: list[Optimizer] = [AdamW(others, recipe.learning_rate, fused=True)]
    if recipe.embedding_learning_rate:
        optimisers.append(SparseAdam([table.weight], recipe.embedding_learning_rate, _EMBEDDING_BETAS))
    return optimisers
