"""A model behind its cache. Each distinct input is computed once, and kept as soon as it is."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np

from lexprobe.cache.store import Cache, key_of
from lexprobe.errors import LexprobeError
from lexprobe.models import requests
from lexprobe.models.backend import Backend
from lexprobe.models.requests import Call, In, Out, Request
from lexprobe.models.spec import ModelInfo, ModelSpec
from lexprobe.models.timer import Timer
from lexprobe.progress import progress
from lexprobe.protocols import Floats, Ranking
from lexprobe.records import EmbeddingConfig, ModelKind


class CachedModel:
    def __init__(
        self,
        name: str,
        spec: ModelSpec,
        backend: Backend,
        cache: Cache,
        layer: int | Callable[["CachedModel"], int],
    ) -> None:
        """`layer` is a number, or a function that chooses one when a word is first embedded."""
        self.name, self.spec, self.backend, self.cache = name, spec, backend, cache
        self._layer = layer
        self._meter: Timer | None = None

    @cached_property
    def info(self) -> ModelInfo:
        def ask() -> bytes:
            info: ModelInfo = self._ask(lambda m: m.info)
            return info.model_dump_json().encode()

        key = key_of("info", self.spec.pooling, self.spec.prefix, self.spec.options.device)
        return ModelInfo.model_validate_json(self.cache.remember(key, ask))

    @property
    def kind(self) -> ModelKind:
        return self.info.kind

    @property
    def abilities(self) -> frozenset[str]:
        return self.info.abilities

    @cached_property
    def reading(self) -> EmbeddingConfig:
        if self.info.layers is None:
            return self.info.reading
        layer = self._layer if isinstance(self._layer, int) else self._layer(self)
        return self.info.reading.model_copy(update={"layer": layer})

    def fill_mask(self, prompts: Sequence[str], top_k: int = 5) -> list[Ranking]:
        self._require("fill_mask", prompts, top_k)
        return self._serve(requests.fill_mask(top_k), prompts)

    def score_words(self, prompts: Sequence[str], words: Sequence[Sequence[str]]) -> list[Floats]:
        self._require("score_words", prompts)
        if len(words) != len(prompts) or any(isinstance(own, str) for own in words):
            raise LexprobeError("score_words takes a list of words for each prompt.")
        return self._serve(requests.score_words(), list(zip(prompts, map(tuple, words), strict=True)))

    def shortlist_words(self, prompts: Sequence[str], words: Sequence[str], top_k: int) -> list[Ranking]:
        self._require("shortlist_words", prompts, top_k)
        return self._serve(requests.shortlist_words(words, top_k), prompts)

    def embed(self, words: Sequence[str]) -> Floats:
        self._require("embed", words)
        request = self._embedding(self.reading.layer)
        if self.kind == "static":  # Looking a word up is quicker than the cache.
            vectors: Floats = self._ask(request.call(words))
            return vectors
        if not words:
            return self.embed(["a"])[:0]
        return np.stack(self._serve(request, words))

    def vocabulary(self) -> Sequence[str]:
        self._require("vocabulary", ())
        words: Sequence[str] = self._ask(lambda m: m.vocabulary())
        return words

    def count_tokens(self, words: Sequence[str]) -> list[int]:
        """For the error analysis of a transformer; no method may depend on it."""
        counts: list[int] = json.loads(
            self.cache.remember(
                key_of("count", words),
                lambda: json.dumps(self._ask(lambda m: m.count_tokens(words))).encode(),
            )
        )
        return counts

    def embed_every_layer(self, words: Sequence[str]) -> Iterator[Floats]:
        """Blocks of vectors by layer and word. None of them is cached: see `keep_vectors`."""
        layers = range((self.info.layers or 0) + 1)
        blocks = [words[start : start + 1024] for start in range(0, len(words), 1024)]
        with progress(f"{self.name}: every layer", len(words)) as advance:
            for vectors in self.backend.run(
                (lambda m, b=block: m.embed_layers(b, layers)) for block in blocks
            ):
                advance(vectors.shape[1])
                yield vectors

    def keep_vectors(self, layer: int, words: Sequence[str], vectors: Floats) -> None:
        request = self._embedding(layer)
        self.cache.put(
            (key_of(request.key, w), request.encode(v)) for w, v in zip(words, vectors, strict=True)
        )

    @contextmanager
    def metered(self) -> Iterator[Timer]:
        self._meter = Timer()
        try:
            yield self._meter
        finally:
            self._meter = None

    def _embedding(self, layer: int | None) -> Request[str, Floats]:
        return requests.embed(layer, self.info.reading.pooling, self.info.reading.prefix)

    def _require(self, ability: str, texts: Sequence[str], top_k: int = 1) -> None:
        if ability not in self.abilities:
            raise LexprobeError(f"{self.name} {self.info.lacks}, so it has no {ability}().")
        if isinstance(texts, str):
            raise LexprobeError(f"{ability} takes a list of strings: write [{texts!r}].")
        if top_k < 1:
            raise LexprobeError(f"top_k must be at least 1, not {top_k}.")

    def _untimed(self) -> AbstractContextManager[None]:
        return self._meter.paused() if self._meter else nullcontext()

    def _ask(self, call: Call) -> Any:
        with self._untimed():
            self.backend.start()
        return next(self.backend.run([call]))

    def _serve(self, request: Request[In, Out], inputs: Sequence[In]) -> list[Out]:
        keys = {each: key_of(request.key, each) for each in inputs}
        stored = self.cache.get(list(keys.values()))
        decoded = ((each, request.decode(stored.pop(key))) for each, key in keys.items() if key in stored)
        outputs = {each: output for each, output in decoded if output is not None}
        # Inputs of like length share a chunk, and so fill its batches.
        missing = sorted((each for each in keys if each not in outputs), key=lambda each: len(repr(each)))
        if self._meter:
            self._meter.note(
                request, {keys[each]: each for each in outputs}, [keys[each] for each in missing]
            )
        if missing:
            with self._untimed():
                self.backend.start()
            width = self.backend.width
            size = ceil(len(missing) / (width * ceil(len(missing) / (width * request.chunk))))
            chunks = [missing[start : start + size] for start in range(0, len(missing), size)]
            with progress(f"{self.name}: {request.label}", len(missing)) as advance:
                for chunk, output in zip(chunks, self.backend.run(map(request.call, chunks)), strict=True):
                    computed = dict(zip(chunk, request.outputs(output), strict=True))
                    self.cache.put((keys[each], request.encode(value)) for each, value in computed.items())
                    outputs |= computed
                    advance(len(chunk))
        return [outputs[each] for each in inputs]
