"""A sentence-transformers model, read by its own pooling and default prompt."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from torch import Tensor

from lexprobe.models.batches import Batch, Batcher, Input
from lexprobe.models.devices import accelerator_gigaflops, accelerator_name
from lexprobe.models.loaded import LoadedModel
from lexprobe.models.network import Network
from lexprobe.models.spec import ModelInfo, ModelSpec
from lexprobe.models.transformer import CHECK_TEXTS
from lexprobe.protocols import Floats
from lexprobe.records import EmbeddingConfig


class SentenceEncoder(LoadedModel):
    def __init__(self, encoder: SentenceTransformer, spec: ModelSpec) -> None:
        self._encoder = encoder.eval()
        default = encoder.prompts.get(encoder.default_prompt_name or "") or ""
        self._prefix = default if spec.prefix is None else spec.prefix
        self._batch_size = spec.options.batch_size
        expected = self._encode(CHECK_TEXTS)
        self._width = expected.shape[1]
        self._network: Network | None = None
        forward = self._adapt(expected)
        modes = [module.pooling_mode for module in encoder if hasattr(module, "pooling_mode")]
        self.info = ModelInfo(
            kind="encoder",
            abilities=frozenset({"embed"}),
            lacks="is a sentence encoder, with no masked-LM head",
            reading=EmbeddingConfig(pooling=f"own ({modes[0]})" if modes else "own", prefix=self._prefix),
            precision=spec.options.precision,
            forward=forward,
            accelerator=accelerator_name(encoder.device),
        )

    def embed(self, words: Sequence[str], language: str = "en") -> Floats:
        vectors = np.zeros((len(words), self._width), dtype=np.float32)
        if not words:
            return vectors
        if self._network is None:
            vectors[:] = self._encode(words)
            inputs = self._inputs(words) if callable(self._encoder.tokenizer) else []
        else:
            inputs = self._inputs(words)
            for batch, embeddings in self._network.batcher.map(self._forward, inputs):
                vectors[batch.members] = embeddings.float().cpu().numpy()
        if inputs:
            frame = {*self._inputs([""])[0].ids, self._encoder.tokenizer.unk_token_id}
            suspects = [index for index, each in enumerate(inputs) if frame.issuperset(each.ids)]
            vectors[[index for index in suspects if self._is_unknown(words[index])]] = 0
        return vectors

    def gigaflops(self) -> float:
        return accelerator_gigaflops(self._encoder.device)

    def _adapt(self, expected: Floats) -> str:
        """Use unpadded batches and the adapted network if they give what `encode` gave."""
        module = self._encoder.transformers_model
        if module is None or not callable(self._encoder.tokenizer):
            return "plain (it has no transformer)"
        self._network = network = Network(module, self._batch_size, head=False, causal=False)
        try:
            network.adapt(self._inputs(CHECK_TEXTS))
            if network.agrees(torch.from_numpy(expected), torch.from_numpy(self.embed(CHECK_TEXTS))):
                return network.forward
        except (RuntimeError, ValueError, TypeError, KeyError, AttributeError):
            pass
        self._network = None
        return "plain (its modules need their own input pipeline)"

    def _encode(self, words: Sequence[str]) -> Floats:
        """By the library's own pipeline. Characters stand in for tokens in sizing its batches."""

        def run(batch: Batch) -> Any:
            texts = [words[member] for member in batch.members]
            return self._encoder.encode(
                texts, prompt=self._prefix, batch_size=len(texts), show_progress_bar=False
            )

        rows: dict[int, Floats] = {}
        inputs = [Input((0,) * (len(self._prefix + word) + 1), ()) for word in words]
        for batch, vectors in Batcher(self._encoder.device, self._batch_size).map(run, inputs):
            rows.update(zip(batch.members, vectors, strict=True))
        return np.array([rows[index] for index in range(len(words))], dtype=np.float32)

    def _inputs(self, words: Sequence[str]) -> list[Input]:
        encoded = self._encoder.tokenizer(
            [self._prefix + word for word in words],
            truncation=True,
            max_length=self._encoder.max_seq_length,
            return_attention_mask=False,
            return_token_type_ids=False,
        )
        return [Input(tuple(ids), range(len(ids))) for ids in encoded["input_ids"]]

    def _is_unknown(self, word: str) -> bool:
        tokenizer = self._encoder.tokenizer
        return set(tokenizer(word, add_special_tokens=False)["input_ids"]) <= {tokenizer.unk_token_id}

    def _forward(self, batch: Batch) -> Tensor:
        assert self._network is not None
        features = batch.features(self._network.device)
        features["attention_mask"] = torch.ones_like(features["input_ids"])
        with self._network.focused(batch, self._network.depth):
            embeddings: Tensor = self._encoder(features)["sentence_embedding"]
        return embeddings
