"""What is needed to load a model, on this machine or another, and what loading it reveals."""

from dataclasses import dataclass, field
from typing import Literal

from lexprobe.options import Options
from lexprobe.records import EmbeddingConfig, ModelKind, Pooling, Precision, Record

_WORDS_PER_REQUEST = 32
"""The most that Text Embeddings Inference accepts by default."""


@dataclass(frozen=True)
class ModelSpec:
    origin: Literal["hub", "folder", "vectors", "code", "served", "none"]
    source: str
    revision: str | None = None
    """A Hub commit, a hash of the files or a served model's fingerprint. None for code."""
    pooling: Pooling | None = None
    """Given, it makes a sentence encoder be read as a bare transformer."""
    prefix: str | None = None
    options: Options = field(default_factory=Options)
    base: "ModelSpec | None" = None
    """The checkpoint that a LoRA adapter changes."""
    address: str | None = field(default=None, repr=False)
    """Of a served model."""

    @property
    def words_per_request(self) -> int | None:
        """None unless the model is served."""
        return (self.options.batch_size or _WORDS_PER_REQUEST) if self.origin == "served" else None

    @property
    def is_checkpoint(self) -> bool:
        return self.origin in ("hub", "folder")


class ModelInfo(Record):
    kind: ModelKind
    abilities: frozenset[str]
    lacks: str
    """The reason shown when a method needs an ability that it lacks, as in "has no masked-LM head"."""
    layers: int | None = None
    """The number of its top layer, where a layer can be chosen. Layer 0 is the embeddings."""
    embedding: EmbeddingConfig = EmbeddingConfig()
    precision: Precision = "float32"
    forward: str | None = None
    accelerator: str | None = None
    parameters: int | None = None
