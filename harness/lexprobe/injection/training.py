"""The training loop, which a stopped run takes up again from its last checkpoint."""

import time
from collections.abc import Callable, Sequence
from math import ceil
from pathlib import Path
from pickle import UnpicklingError
from statistics import fmean
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from lexprobe.errors import LexprobeError
from lexprobe.files import replacing
from lexprobe.progress import notice, progress

Batch = TypeVar("Batch")

CHECKPOINT_SECONDS = 180
_WARM_UP = 0.1
_REPORTS = 5


def train(
    batches: Sequence[Batch],
    loss_of: Callable[[Batch], Tensor],
    modules: Sequence[nn.Module],
    optimisers: Sequence[Optimizer],
    checkpoint: Path,
    largest_gradient: float | None = None,
) -> float:
    """Take a step for each batch, and return their mean loss. `modules` hold all the state that changes."""
    parts: list[nn.Module | Optimizer] = [*modules, *optimisers]
    done, saved, steps = _resume(checkpoint, parts), time.monotonic(), len(batches)
    between_reports, losses = ceil(steps / _REPORTS), []
    with progress("Training", steps - done) as advance:
        for step in range(done, steps):
            loss = loss_of(batches[step])
            if not loss.isfinite():
                raise LexprobeError(f"training diverged at step {step + 1}. Lower --learning-rate.")
            loss.backward()
            for optimiser in optimisers:
                [group] = optimiser.param_groups
                if largest_gradient:
                    nn.utils.clip_grad_norm_(group["params"], largest_gradient)
                group["lr"] = optimiser.defaults["lr"] * _schedule(step, steps)
                optimiser.step()
                optimiser.zero_grad()
            losses.append(loss.item())
            advance(1)
            if (steps - step - 1) % between_reports == 0:
                notice(f"Step {step + 1} of {steps}: loss {fmean(losses[-between_reports:]):.3f}")
            if time.monotonic() - saved >= CHECKPOINT_SECONDS and step + 1 < steps:
                with replacing(checkpoint) as draft, draft.open("wb") as file:
                    torch.save((step + 1, [part.state_dict() for part in parts]), file)
                saved = time.monotonic()
    return fmean(losses)


def _schedule(step: int, steps: int) -> float:
    """The share of the learning rate: a straight rise, then a straight fall."""
    return min((step + 1) / (_WARM_UP * steps), (steps - step) / ((1 - _WARM_UP) * steps), 1)


def _resume(checkpoint: Path, parts: Sequence[nn.Module | Optimizer]) -> int:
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
