"""What is needed to load a model, on this machine or another, and what loading it reveals."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from lexprobe.records import ModelKind, Pooling, Precision, Reading, Record


@dataclass(frozen=True)
class Runtime:
    device: str | None = None
    """None picks CUDA, then MPS, then the CPU."""
    precision: Precision = "float32"
    batch_size: int | None = None
    """None sizes batches by their tokens and the device's memory."""


@dataclass(frozen=True)
class ModelSpec:
    origin: Literal["hub", "folder", "vectors", "code", "none"]
    source: str
    revision: str | None = None
    """A Hub commit or a hash of the files. None for code, whose weights we can't see."""
    pooling: Pooling | None = None
    """Given, it makes a sentence encoder be read as a bare transformer."""
    prefix: str | None = None
    trust_code: bool = False
    runtime: Runtime = Runtime()


Loader = Callable[[ModelSpec], Any]
"""Gives an object with `info`, and a method for each of its abilities."""


class ModelInfo(Record):
    kind: ModelKind
    abilities: frozenset[str]
    lacks: str
    """Why it has no further abilities, to follow its name: "has no masked-LM head"."""
    layers: int | None = None
    """The number of its top layer, where a layer can be chosen. Layer 0 is the embeddings."""
    reading: Reading = Reading()
    precision: Precision = "float32"
    forward: str | None = None
    accelerator: str | None = None
