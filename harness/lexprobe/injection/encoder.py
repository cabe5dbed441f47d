"""The encoder that injection trains. Its vector for a word is the one that scoring reads."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from lexprobe.errors import LexprobeError
from lexprobe.files import write_atomically
from lexprobe.injection.packing import fastest_forward
from lexprobe.models.spec import ModelSpec
from lexprobe.models.transformer.causal import CausalLM
from lexprobe.models.transformer.checkpoints import Checkpoint, explaining_errors, read_checkpoint
from lexprobe.models.transformer.devices import pick_device
from lexprobe.models.transformer.layers import layer_stack
from lexprobe.models.transformer.model import longest_input
from lexprobe.models.transformer.tokens import Tokens

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

_CHECK_TEXTS = [
    "a robin is a bird",
    "the oak is a tree",
    "ice cream",
    "a musical instrument such as a guitar",
]
_WHOLE_ONLY = "this model can be trained only as a whole. Leave out --train-layers."


class TrainableEncoder(ABC):
    reading: Literal["word", "sentence"]

    def __init__(
        self,
        whole: nn.Module,
        body: PreTrainedModel,
        tokenizer: PreTrainedTokenizerBase,
        layer: int | None,
        prefix: str,
    ) -> None:
        """`whole` is what is saved. `body` is its transformer, read at `layer` or else at its top."""
        # Without dropout a step is quicker, and a resumed run needs no random state.
        self.whole, self.body = whole.eval(), body
        self._tokens = Tokens(tokenizer, longest_input(body), causal=False)
        self._prefix = prefix
        self._encoded: dict[str, tuple[list[int], list[int]]] = {}
        """For each word, its token ids and which of them are special."""
        self._sample = self._tokens.encode(_CHECK_TEXTS)["input_ids"]
        forward = fastest_forward(body, layer, self._sample)
        if forward is None:
            raise LexprobeError(_WHOLE_ONLY)
        self._forward = forward

    def prepare(self, words: Sequence[str]) -> set[str]:
        """Tokenise the words that will be encoded. Returns those that the model can't spell."""
        encoded = self._tokens.encode(
            [self._prefix + word for word in words], return_special_tokens_mask=True
        )
        tokenised = zip(encoded["input_ids"], encoded["special_tokens_mask"], strict=True)
        self._encoded.update(zip(words, tokenised, strict=True))
        bare = self._tokens.encode(words, add_special_tokens=False)["input_ids"]
        return {word for word, ids in zip(words, bare, strict=True) if set(ids) <= {self._tokens.unknown}}

    def __call__(self, words: Sequence[str]) -> Tensor:
        """Vectors of length 1, in float32."""
        device = self.body.device
        with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
            states = self._states(words)
        return nn.functional.normalize(self._pool(states.float(), words))

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @abstractmethod
    def _pool(self, states: Tensor, words: Sequence[str]) -> Tensor: ...

    def _states(self, words: Sequence[str]) -> Tensor:
        return self._forward([self._encoded[word][0] for word in words])

    def _padded(self, rows: Sequence[Sequence[int]]) -> Tensor:
        return pad_sequence([torch.tensor(row) for row in rows], batch_first=True).to(self.body.device)


class WordMeanEncoder(TrainableEncoder):
    """A transformer whose vector for a word is the mean of the word's own tokens."""

    reading = "word"

    def __init__(self, checkpoint: Checkpoint, layer: int | None) -> None:
        self._pretrained, self._layer = checkpoint.module, layer
        super().__init__(
            checkpoint.module,
            cast(PreTrainedModel, checkpoint.module.base_model),
            checkpoint.tokenizer,
            layer,
            "",
        )

    def save(self, folder: Path) -> None:
        """With a head if it came with one. sentence-transformers reads the vector that was trained."""
        tokenizer = self._tokens.tokenizer
        self._pretrained.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        # Weights of 0 keep the special tokens out of the mean.
        special = set(tokenizer.all_special_tokens) - {tokenizer.unk_token}
        vocabulary = tokenizer.convert_ids_to_tokens(list(range(len(tokenizer))))
        stages = {"": "Transformer", "1_WordWeights": "WordWeights", "2_Pooling": "Pooling"}
        files = {
            "modules.json": [
                {"idx": at, "name": str(at), "path": path, "type": f"sentence_transformers.models.{kind}"}
                for at, (path, kind) in enumerate(stages.items())
            ],
            "sentence_bert_config.json": self._layer_settings(),
            "1_WordWeights/config.json": {
                "vocab": vocabulary,
                "word_weights": dict.fromkeys(sorted(special), 0),
            },
            "2_Pooling/config.json": {
                "embedding_dimension": self.body.config.hidden_size,
                "pooling_mode": "mean",
            },
        }
        for name, content in files.items():
            write_atomically(folder / name, json.dumps(content))

    def _layer_settings(self) -> dict[str, Any]:
        """How sentence-transformers is to reach the trained layer."""
        if self._layer is None:
            return {"config_kwargs": {}}
        # A model that is cut short is quicker, but a final norm, as ModernBERT's, would change the vector.
        if not _has_final_norm(self.body, self._sample[0]):
            return {"config_kwargs": {"num_hidden_layers": self._layer}}
        output = {"method": "forward", "method_output_name": ["hidden_states", self._layer]}
        return {"modality_config": {"text": output}, "module_output_name": "token_embeddings"}

    def _pool(self, states: Tensor, words: Sequence[str]) -> Tensor:
        counted = self._padded([[not is_special for is_special in self._encoded[word][1]] for word in words])
        return (states * counted[..., None]).sum(dim=1)


class PooledEncoder(TrainableEncoder):
    """A sentence-transformers model, with its own pooling and default prompt."""

    reading = "sentence"

    def __init__(self, model: "SentenceTransformer", source: str) -> None:
        from lexprobe.models.transformer.sentence import CHECK_TEXTS, default_prompt, prompt_features

        refusal = LexprobeError(
            f"{source} can't be trained: it isn't one transformer followed by pooling of its last layer. "
            "Give the folder of a transformer inside it, or another model."
        )
        body = getattr(model[0], "auto_model", None)
        if not isinstance(body, PreTrainedModel):
            raise refusal
        super().__init__(model, body, model.tokenizer, None, default_prompt(model))
        self._model, self._prompt_features = model, prompt_features(model, self._prefix)
        self.prepare(CHECK_TEXTS)
        with torch.no_grad():
            scored = model.encode(CHECK_TEXTS, convert_to_tensor=True, show_progress_bar=False)
            try:
                trained = self._pool(self._states(CHECK_TEXTS), CHECK_TEXTS)
            except KeyError as error:  # A module needs more than the last layer's states.
                raise refusal from error
        if not torch.allclose(trained, scored, atol=1e-3):
            raise refusal

    def save(self, folder: Path) -> None:
        self._model.save(str(folder), create_model_card=False)

    def _pool(self, states: Tensor, words: Sequence[str]) -> Tensor:
        ids = [self._encoded[word][0] for word in words]
        mask = self._padded([[1] * len(row) for row in ids])
        features = {"token_embeddings": states, "input_ids": self._padded(ids), "attention_mask": mask}
        features |= self._prompt_features
        for module in list(self._model)[1:]:
            features = module(features)
        return features["sentence_embedding"][:, : self._model.truncate_dim]


def load_encoder(spec: ModelSpec, train_layers: int | None = None) -> TrainableEncoder:
    # On a processor, the fused attention kernel is the slower one for rows as short as ours.
    attention = "eager" if pick_device(spec.options.device).type == "cpu" else None
    with explaining_errors(spec.source):
        found = read_checkpoint(spec, attention)
        body = found.module if isinstance(found, Checkpoint) else found.transformers_model
        depth = 0 if body is None else body.config.get_text_config().num_hidden_layers
        layer = None if train_layers == depth else train_layers
        if not isinstance(found, Checkpoint):
            if layer:
                raise LexprobeError(_WHOLE_ONLY)
            return PooledEncoder(found, spec.source)
        if found.kind is CausalLM:
            raise LexprobeError(
                f"{spec.source} is not an encoder. Injection takes BERT's kin and sentence encoders."
            )
        if layer and layer > depth:
            raise LexprobeError(f"the model has {depth} layers, so --train-layers can't be {layer}.")
        return WordMeanEncoder(found, layer)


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
