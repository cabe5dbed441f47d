"""The encoder that injection trains. Its vector for a word is the one that scoring reads."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cache, partial
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Literal, cast

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from lexprobe.errors import LexprobeError
from lexprobe.files import write_atomically
from lexprobe.injection.head import MaskedHead
from lexprobe.injection.packing import WHOLE_ONLY, TokenIds, fastest_forward, padded
from lexprobe.models.spec import ModelSpec
from lexprobe.models.transformer.causal import CausalLM
from lexprobe.models.transformer.checkpoints import Checkpoint, explaining_errors, read_checkpoint
from lexprobe.models.transformer.devices import pick_device
from lexprobe.models.transformer.layers import layer_stack
from lexprobe.models.transformer.masked import MaskedLM
from lexprobe.models.transformer.model import longest_input
from lexprobe.models.transformer.soundness import CHECK_TEXTS
from lexprobe.models.transformer.tokens import Tokens
from lexprobe.protocols import Floats

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

Encode = Callable[[Sequence[str]], Tensor]

_LOWEST_LAYER = 2
"""One layer alone has too little room to learn in."""
_LONGEST_SENTENCE = 48
"""In tokens."""
_WORDS_AT_ONCE = 1024


class TrainableEncoder(ABC):
    reading: Literal["word", "sentence"]
    head: MaskedHead | None = None
    _first_layer: int | None = None
    _prefix = ""

    def __init__(
        self, whole: nn.Module, body: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, layer: int | None
    ) -> None:
        """`whole` is what is saved. `body` is its transformer, read at `layer` or else at its top."""
        # Without dropout a step is quicker, and a resumed run needs no random state.
        self.whole, self.body, self.layer = whole.eval(), body, layer
        self.tokens = Tokens(tokenizer, longest_input(body), causal=False)
        self._ids: dict[str, list[int]] = {}
        self._is_special: dict[str, list[int]] = {}
        self._sample = self.tokens.encode(CHECK_TEXTS)["input_ids"]
        self._forward_to = cache(partial(fastest_forward, body, sample=self._sample))
        self._forward_to(layer)

    def prepare(self, words: Sequence[str]) -> set[str]:
        """Tokenise the words that will be encoded. Returns those that the model can't spell."""
        texts = [self._prefix + word for word in words]
        encoded = self.tokens.encode(texts, return_special_tokens_mask=True)
        self._ids.update(zip(words, encoded["input_ids"], strict=True))
        self._is_special.update(zip(words, encoded["special_tokens_mask"], strict=True))
        bare = self.tokens.encode(words, add_special_tokens=False)["input_ids"]
        return {word for word, ids in zip(words, bare, strict=True) if set(ids) <= {self.tokens.unknown}}

    def __call__(self, words: Sequence[str]) -> Tensor:
        """Vectors of length 1, in float32."""
        return self._vectors(self.layer, words)

    def first_vectors(self, words: Sequence[str]) -> Floats:
        """Where retrofitting starts. An untuned transformer's first layer has about its best vectors."""
        return encode_all(partial(self._vectors, self._first_layer), words).cpu().numpy()

    def sentence_ids(self, sentences: Sequence[str]) -> tuple[list[list[int]], list[list[int]]]:
        """Their ids, cut short if need be, and the positions that hold no special token."""
        encoded = self.tokens.tokenizer(
            [self._prefix + sentence for sentence in sentences],
            truncation=True,
            max_length=min(_LONGEST_SENTENCE, longest_input(self.body)),
            return_special_tokens_mask=True,
        )
        masks = encoded["special_tokens_mask"]
        return encoded["input_ids"], [
            [at for at, special in enumerate(mask) if not special] for mask in masks
        ]

    def states(self, texts: TokenIds, layer: int | None = None) -> Tensor:
        """By text and token, in float32, at `layer` or else at the top."""
        forward, device = self._forward_to(layer), self.body.device
        with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
            return forward(texts).float()

    @abstractmethod
    def output_vectors(self, states: Tensor, texts: TokenIds) -> Tensor:
        """What the model's users read from its top states: a row for each token, or for each sentence."""

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @abstractmethod
    def _pool(self, states: Tensor, words: Sequence[str]) -> Tensor: ...

    def _vectors(self, layer: int | None, words: Sequence[str]) -> Tensor:
        states = self.states([self._ids[word] for word in words], layer)
        return nn.functional.normalize(self._pool(states, words))


class WordMeanEncoder(TrainableEncoder):
    """A transformer whose vector for a word is the mean of the word's own tokens."""

    reading = "word"

    def __init__(self, checkpoint: Checkpoint, layer: int | None) -> None:
        self._pretrained = checkpoint.module
        body = cast(PreTrainedModel, checkpoint.module.base_model)
        super().__init__(checkpoint.module, body, checkpoint.tokenizer, layer)
        if checkpoint.kind is MaskedLM:
            self.head = MaskedHead(checkpoint.module, checkpoint.tokenizer.mask_token_id, self._sample[0])
        if self.can_stop_at(1):
            self._first_layer = 1

    def can_stop_at(self, layer: int) -> bool:
        """ALBERT's layers are not one stack, and Longformer pads its states."""
        try:
            self._forward_to(layer)
        except LexprobeError:
            return False
        return True

    def output_vectors(self, states: Tensor, texts: TokenIds) -> Tensor:
        return states[padded([[True] * len(ids) for ids in texts]).to(states.device)]

    def save(self, folder: Path) -> None:
        """With a head if it came with one. sentence-transformers reads the vector that was trained."""
        tokenizer = self.tokens.tokenizer
        self._pretrained.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        # Weights of 0 keep the special tokens out of the mean.
        weights = dict.fromkeys(sorted(set(tokenizer.all_special_tokens) - {tokenizer.unk_token}), 0)
        vocabulary = tokenizer.convert_ids_to_tokens(list(range(len(tokenizer))))
        width = self.body.config.hidden_size
        stages = {"": "Transformer", "1_WordWeights": "WordWeights", "2_Pooling": "Pooling"}
        files = {
            "modules.json": [
                {"idx": at, "name": str(at), "path": path, "type": f"sentence_transformers.models.{kind}"}
                for at, (path, kind) in enumerate(stages.items())
            ],
            "sentence_bert_config.json": self._layer_settings(),
            "1_WordWeights/config.json": {"vocab": vocabulary, "word_weights": weights},
            "2_Pooling/config.json": {"embedding_dimension": width, "pooling_mode": "mean"},
        }
        for name, content in files.items():
            write_atomically(folder / name, json.dumps(content))

    def _layer_settings(self) -> dict[str, object]:
        """How sentence-transformers is to reach the trained layer."""
        if self.layer is None:
            return {"config_kwargs": {}}
        # A model that is cut short is quicker, but a final norm, as ModernBERT's, would change the vector.
        if not _has_final_norm(self.body, self._sample[0]):
            return {"config_kwargs": {"num_hidden_layers": self.layer}}
        output = {"method": "forward", "method_output_name": ["hidden_states", self.layer]}
        return {"modality_config": {"text": output}, "module_output_name": "token_embeddings"}

    def _pool(self, states: Tensor, words: Sequence[str]) -> Tensor:
        counted = padded([[not is_special for is_special in self._is_special[word]] for word in words])
        return (states * counted.to(states.device)[..., None]).sum(dim=1)


class PooledEncoder(TrainableEncoder):
    """A sentence-transformers model, with its own pooling and default prompt."""

    reading = "sentence"

    def __init__(self, model: "SentenceTransformer", source: str) -> None:
        from lexprobe.models.transformer.sentence import default_prompt, prompt_features

        refusal = LexprobeError(
            f"{source} can't be trained: it isn't one transformer followed by pooling of its last layer. "
            "Give the folder of a transformer inside it, or another model."
        )
        body = getattr(model[0], "auto_model", None)
        if not isinstance(body, PreTrainedModel):
            raise refusal
        super().__init__(model, body, model.tokenizer, None)
        self._model, self._prefix = model, default_prompt(model)
        self._prompt_features = prompt_features(model, self._prefix)
        self.prepare(CHECK_TEXTS)
        with torch.no_grad():
            scored = model.encode(CHECK_TEXTS, convert_to_tensor=True, show_progress_bar=False)
            try:
                trained = self._pool(
                    self._forward_to(None)([self._ids[text] for text in CHECK_TEXTS]), CHECK_TEXTS
                )
            except KeyError as error:  # A module needs more than the last layer's states.
                raise refusal from error
        if not torch.allclose(trained, scored, atol=1e-3):
            raise refusal

    def save(self, folder: Path) -> None:
        self._model.save(str(folder), create_model_card=False)

    def _pool(self, states: Tensor, words: Sequence[str]) -> Tensor:
        return self.output_vectors(states, [self._ids[word] for word in words])

    def output_vectors(self, states: Tensor, texts: TokenIds) -> Tensor:
        ids, mask = (padded(rows).to(states.device) for rows in (texts, [[1] * len(ids) for ids in texts]))
        features = {"token_embeddings": states, "input_ids": ids, "attention_mask": mask}
        features |= self._prompt_features
        for module in list(self._model)[1:]:
            features = module(features)
        return features["sentence_embedding"][:, : self._model.truncate_dim]


def load_encoder(spec: ModelSpec, train_layers: int | None = None, height: float = 1) -> TrainableEncoder:
    """It is read at `train_layers`. Without that, at `height`, a share of its layers, if it can be."""
    # On a processor, the fused attention kernel is the slower one for rows as short as ours.
    attention = "eager" if pick_device(spec.options.device).type == "cpu" else None
    with explaining_errors(spec.source):
        found = read_checkpoint(spec, attention)
        body = found.module if isinstance(found, Checkpoint) else found.transformers_model
        depth = 0 if body is None else body.config.get_text_config().num_hidden_layers
        layer = None if train_layers == depth else train_layers
        if not isinstance(found, Checkpoint):
            if layer:
                raise LexprobeError(WHOLE_ONLY)
            return PooledEncoder(found, spec.source)
        if found.kind is CausalLM:
            raise LexprobeError(f"{spec.source} is not an encoder. Give a masked LM or a sentence encoder.")
        if layer and layer > depth:
            raise LexprobeError(f"the model has {depth} layers, so --train-layers can't be {layer}.")
        encoder = WordMeanEncoder(found, layer)
        lower = max(_LOWEST_LAYER, ceil(height * depth))
        if not train_layers and lower < depth and encoder.can_stop_at(lower):
            encoder.layer = lower
        return encoder


@torch.no_grad()
def encode_all(encode: Encode, words: Sequence[str]) -> Tensor:
    return torch.cat([encode(words[at : at + _WORDS_AT_ONCE]) for at in range(0, len(words), _WORDS_AT_ONCE)])


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies it natively. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def _has_final_norm(body: PreTrainedModel, ids: Sequence[int]) -> bool:
    """Whether anything changes the last layer's output before the model returns it."""
    outputs: list[Tensor] = []

    def keep(_module: nn.Module, _inputs: object, output: Tensor | tuple[Tensor, ...]) -> None:
        outputs.append(output if isinstance(output, Tensor) else output[0])

    with torch.no_grad(), layer_stack(body)[-1].register_forward_hook(keep):
        returned = body(torch.tensor([ids], device=body.device))[0]
    return not torch.equal(returned, outputs[0])
