"""A transformer that embeds words. Language models add their head's abilities to it."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from lexprobe.models.batches import Input
from lexprobe.models.devices import accelerator_gigaflops, accelerator_name
from lexprobe.models.loaded import LoadedModel
from lexprobe.models.network import Network
from lexprobe.models.spec import ModelInfo, ModelSpec
from lexprobe.models.tokens import Tokens
from lexprobe.protocols import Floats
from lexprobe.records import EmbeddingConfig, ModelKind

CHECK_TEXTS = ["a robin is a bird", "a robin is a tree", "the oak is a tree", "ice cream"]
"""What an adapted model has to get right. They share tokens, as the fast path needs to be put to the test."""


class Transformer(LoadedModel):
    kind: ModelKind = "encoder"
    abilities = frozenset({"embed", "vocabulary"})

    def __init__(
        self, module: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, spec: ModelSpec, lacks: str = ""
    ) -> None:
        causal = self.kind == "causal-lm"
        self.tokens = Tokens(tokenizer, getattr(module.config, "max_position_embeddings", 512), causal=causal)
        self.network = Network(module, spec.options.batch_size, head=self.kind != "encoder", causal=causal)
        samples = self.tokens.encode(CHECK_TEXTS)["input_ids"]
        self.network.adapt([Input(tuple(ids), range(1, len(ids), 2) or [0]) for ids in samples])
        self._pooling, self._prefix = spec.pooling or "word", spec.prefix or ""
        self.info = ModelInfo(
            kind=self.kind,
            abilities=self.abilities,
            lacks=lacks,
            layers=self.network.depth,
            reading=EmbeddingConfig(pooling=self._pooling, prefix=self._prefix),
            precision=spec.options.precision,
            forward=self.network.forward,
            accelerator=accelerator_name(module.device),
        )

    def embed_layers(self, words: Sequence[str], layers: Sequence[int]) -> Floats:
        """Vectors by layer and word, from one pass."""
        texts = [self._prefix + word for word in words]
        spans = [(len(self._prefix), len(text)) for text in texts] if self._prefix else None
        return self.embed_spans(texts, spans, layers)

    def embed_spans(
        self, texts: Sequence[str], spans: Sequence[tuple[int, int]] | None, layers: Sequence[int]
    ) -> Floats:
        """By layer and text, the vector of a span of its characters, or of all of them."""
        inputs = self._inputs(texts, spans) if texts else []
        known = [index for index, each in enumerate(inputs) if each.positions]
        vectors = None
        for batch, states in self.network.states([inputs[index] for index in known], layers):
            if vectors is None:
                vectors = np.zeros((len(layers), len(texts), states.shape[-1]), dtype=np.float32)
            counts = torch.from_numpy(batch.counts).to(states.device)
            sums = states.new_zeros(len(layers), len(counts), states.shape[-1])
            sums.index_add_(1, torch.repeat_interleave(counts), states)
            vectors[:, [known[member] for member in batch.members]] = (sums / counts[:, None]).cpu().numpy()
        if vectors is None:
            return np.zeros((len(layers), len(texts), self.network.module.config.hidden_size), np.float32)
        return vectors

    def vocabulary(self) -> list[str]:
        return self.tokens.vocabulary()

    def spell(self, words: Sequence[str]) -> list[str]:
        return self.tokens.spell(words)

    def count_tokens(self, words: Sequence[str]) -> list[int]:
        return self.tokens.count(words)

    def gigaflops(self) -> float:
        return accelerator_gigaflops(self.network.device)

    def _inputs(self, texts: Sequence[str], spans: Sequence[tuple[int, int]] | None) -> list[Input]:
        """An input wants no position when its word is all unknown tokens."""
        start, unknown = self.tokens.start, self.tokens.unknown
        encoded = self.tokens.encode(
            texts,
            add_special_tokens=self.kind != "causal-lm",
            return_special_tokens_mask=True,
            return_offsets_mapping=spans is not None,
        )
        inputs = []
        for row, (ids, special) in enumerate(
            zip(encoded["input_ids"], encoded["special_tokens_mask"], strict=True)
        ):
            own = [position for position, is_special in enumerate(special) if not is_special]
            if spans is not None:
                (first, last), offsets = spans[row], encoded["offset_mapping"][row]
                own = [p for p in own if offsets[p][1] > first and offsets[p][0] < last]
            if all(ids[position] == unknown for position in own):
                own = []
            elif self._pooling != "word":
                own = list(range(len(ids))) if self._pooling == "mean" else [0]
            inputs.append(Input((*start, *ids), [position + len(start) for position in own]))
        return inputs
