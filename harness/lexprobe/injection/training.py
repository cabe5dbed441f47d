"""The training loop, which a stopped run takes up again from its last checkpoint."""

import time
from collections.abc import Sequence
from pathlib import Path
from pickle import UnpicklingError
from random import Random
from typing import Any, Protocol, TypeVar

import torch
from torch import Tensor, nn
from torch.optim import AdamW, Optimizer, SparseAdam

from lexprobe.errors import LexprobeError
from lexprobe.files import replacing
from lexprobe.injection.encoder import TrainableEncoder
from lexprobe.injection.ranking_loss import Encode
from lexprobe.progress import notice, progress
from lexprobe.records import Recipe

Batch = TypeVar("Batch")

CHECKPOINT_SECONDS = 180
_WARM_UP = 0.1
_EMBEDDING_BETAS = (0.5, 0.9)
"""A row of the embedding table may be updated once an epoch, so a long memory of its gradient would lag."""


class Objective(Protocol[Batch]):
    """A torch module, whose state goes into a checkpoint."""

    def epoch(self, random: Random, batch_size: int) -> Sequence[Batch]:
        """The batches of one epoch. Every epoch has as many."""

    def loss(self, batch: Batch, encode: Encode) -> Tensor: ...


def train(encoder: TrainableEncoder, objective: Objective[Any], recipe: Recipe, checkpoint: Path) -> float:
    """Returns the last epoch's mean loss."""
    optimisers = _optimisers(encoder, recipe)
    parts: list[Any] = [encoder.whole, objective, *optimisers]
    step, saved = _resume(checkpoint, parts), time.monotonic()
    for epoch in range(recipe.epochs):
        batches = objective.epoch(Random(f"{recipe.seed} {epoch}"), recipe.batch_size)
        steps = recipe.epochs * len(batches)
        remaining = batches[step - epoch * len(batches) :]
        total, label = 0.0, f"Epoch {epoch + 1} of {recipe.epochs}"
        with progress(label, len(remaining)) as advance:
            for batch in remaining:
                loss = objective.loss(batch, encoder)
                if not loss.isfinite():
                    raise LexprobeError(f"training diverged at step {step + 1}. Lower --learning-rate.")
                loss.backward()
                for optimiser in optimisers:
                    optimiser.param_groups[0]["lr"] = optimiser.defaults["lr"] * _schedule(step, steps)
                    optimiser.step()
                    optimiser.zero_grad()
                step, total = step + 1, total + loss.item()
                advance(1)
                if time.monotonic() - saved >= CHECKPOINT_SECONDS and step < steps:
                    with replacing(checkpoint) as draft, draft.open("wb") as file:
                        torch.save((step, [part.state_dict() for part in parts]), file)
                    saved = time.monotonic()
        if remaining:
            notice(f"{label}: loss {total / len(remaining):.3f}")
    return total / len(remaining)


def _schedule(step: int, steps: int) -> float:
    """The share of the learning rate: a straight rise, then a straight fall."""
    return min((step + 1) / (_WARM_UP * steps), (steps - step) / ((1 - _WARM_UP) * steps), 1)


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


def _resume(checkpoint: Path, parts: Sequence[Any]) -> int:
    """The number of steps already taken."""
    if not checkpoint.exists():
        return 0
    try:
        step, states = torch.load(checkpoint, map_location="cpu", weights_only=True)
    except (RuntimeError, EOFError, OSError, UnpicklingError):
        notice(f"{checkpoint} is damaged, so training starts again.")
        return 0
    for part, state in zip(parts, states, strict=True):
        part.load_state_dict(state)
    notice(f"Resuming after step {step}")
    return int(step)
