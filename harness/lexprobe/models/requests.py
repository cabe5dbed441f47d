"""The kinds of request that a model serves: how each is batched, keyed and stored."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np

from lexprobe.files import digest
from lexprobe.models.loaded import LoadedModel
from lexprobe.protocols import Floats, Ranking

In = TypeVar("In", bound=Hashable)
Out = TypeVar("Out")
Call = Callable[[LoadedModel], Any]


@dataclass(frozen=True)
class Request(Generic[In, Out]):
    """Requests are equal when their settings are."""

    label: str
    key: tuple[object, ...]
    """All that an output depends on, beside its input and the model."""
    chunk: int
    """Inputs per call: enough to fill batches of one length, few enough to lose little when stopped."""
    call: Callable[[Sequence[In]], Call] = field(compare=False)
    encode: Callable[[Out], bytes] = field(compare=False)
    decode: Callable[[bytes], Out | None] = field(compare=False)
    """None when the stored output is too short to serve."""
    outputs: Callable[[Any], Sequence[Out]] = field(compare=False, default=lambda output: output)


def fill_mask(top_k: int) -> Request[str, Ranking]:
    return _rankings(
        "prompts", ("fill_mask",), 1024, lambda prompts: lambda m: m.fill_mask(prompts, top_k), top_k
    )


def shortlist_words(words: Sequence[str], top_k: int) -> Request[str, Ranking]:
    key = ("shortlist_words", digest(list(words)))
    return _rankings(
        "shortlists", key, 512, lambda prompts: lambda m: m.shortlist_words(prompts, words, top_k), top_k
    )


def score_words() -> Request[tuple[str, tuple[str, ...]], Floats]:
    def call(inputs: Sequence[tuple[str, tuple[str, ...]]]) -> Call:
        return lambda m: m.score_words([prompt for prompt, _ in inputs], [words for _, words in inputs])

    return Request("whole words", ("score_words",), 256, call, np.ndarray.tobytes, _floats)


def embed(layer: int | None, pooling: str | None, prefix: str) -> Request[str, Floats]:
    def call(words: Sequence[str]) -> Call:
        return lambda m: m.embed(words) if layer is None else m.embed_layers(words, [layer])

    def outputs(vectors: Floats) -> list[Floats]:
        return list(vectors if layer is None else vectors[0])

    return Request(
        "words", ("embed", layer, pooling, prefix), 4096, call, np.ndarray.tobytes, _floats, outputs
    )


def _floats(value: bytes) -> Floats:
    return np.frombuffer(value, dtype=np.float32)


def _rankings(
    label: str, key: tuple[object, ...], chunk: int, call: Callable[[Sequence[str]], Call], top_k: int
) -> Request[str, Ranking]:
    """The key leaves `top_k` out, so that a long ranking also serves a request for a short one."""

    def encode(ranking: Ranking) -> bytes:
        header = np.array([top_k, len(ranking)], dtype="<i8").tobytes()
        scores = np.array([score for _, score in ranking], dtype="<f8").tobytes()
        return header + scores + "\0".join(word for word, _ in ranking).encode()

    def decode(value: bytes) -> Ranking | None:
        asked, length = np.frombuffer(value, dtype="<i8", count=2).tolist()
        if asked < top_k:
            return None
        scores = np.frombuffer(value, dtype="<f8", count=min(length, top_k), offset=16).tolist()
        return list(zip(value[16 + 8 * length :].decode().split("\0", top_k), scores, strict=False))

    return Request(label, key, chunk, call, encode, decode)
