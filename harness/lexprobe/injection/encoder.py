"""The encoder that injection trains: loaded as lexprobe reads it, and saved for other libraries too."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoConfig, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

from lexprobe.errors import LexprobeError
from lexprobe.files import write_atomically
from lexprobe.injection.packing import fastest_forward
from lexprobe.models.causal import CausalLM
from lexprobe.models.checkpoints import explained, is_sentence_encoder, model_classes
from lexprobe.models.tokens import Tokens
from lexprobe.models.transformer import CHECK_TEXTS


class Encoder:
    """A transformer whose vector for a word is the mean of the word's own tokens."""

    reading: Literal["word", "sentence"] = "word"

    def __init__(
        self, whole: nn.Module, body: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, prefix: str = ""
    ) -> None:
        # Without dropout a step is quicker, and a resumed run needs no random state.
        self.whole: Any = whole.eval()
        self.body = body
        self._tokens = Tokens(tokenizer, getattr(body.config, "max_position_embeddings", 512), causal=False)
        self._prefix = prefix
        self._encoded: dict[str, tuple[list[int], Tensor]] = {}
        self._forward = fastest_forward(body, self._tokens.encode(CHECK_TEXTS)["input_ids"])

    def prepare(self, words: Sequence[str]) -> set[str]:
        """Tokenise the words that will be encoded. Returns those that the model can't spell."""
        encoded = self._tokens.encode(
            [self._prefix + word for word in words], return_special_tokens_mask=True
        )
        unknown = set()
        for word, ids, special in zip(
            words, encoded["input_ids"], encoded["special_tokens_mask"], strict=True
        ):
            own = [not is_special for is_special in special]
            self._encoded[word] = ids, torch.tensor(own if self.reading == "word" else [True] * len(ids))
            if all(token == self._tokens.unknown for token, is_own in zip(ids, own, strict=True) if is_own):
                unknown.add(word)
        return unknown

    def __call__(self, words: Sequence[str]) -> Tensor:
        """Vectors of length 1, in float32."""
        ids, counted = zip(*(self._encoded[word] for word in words), strict=True)
        device = self.body.device
        with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
            states = self._forward(ids)
        pooled = self._pool(states.float(), pad_sequence(list(counted), batch_first=True).to(device))
        return nn.functional.normalize(pooled)

    @contextmanager
    def lowest(self, layers: int | None) -> Iterator[None]:
        """Within it, the encoder ends after this many layers."""
        depth = self.body.config.num_hidden_layers
        if layers in (None, depth):
            yield
            return
        stack = next(
            (m for m in self.body.modules() if isinstance(m, nn.ModuleList) and len(m) == depth), None
        )
        if stack is None or self.reading == "sentence":
            raise LexprobeError("this model can be trained only as a whole. Leave out --train-layers.")
        if layers > depth:
            raise LexprobeError(f"the model has {depth} layers, so --train-layers can't be {layers}.")
        upper = list(stack)[layers:]
        del stack[layers:]
        try:
            yield
        finally:
            stack.extend(upper)

    def save(self, folder: Path, layers: int | None) -> None:
        """With a head if it came with one. sentence-transformers reads the vector that was trained."""
        tokenizer = self._tokens.tokenizer
        self.whole.save_pretrained(folder)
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
            "sentence_bert_config.json": {"config_kwargs": {"num_hidden_layers": layers} if layers else {}},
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

    def _pool(self, states: Tensor, counted: Tensor) -> Tensor:
        return (states * counted[..., None]).sum(dim=1)


class SentenceEncoder(Encoder):
    """A sentence-transformers model, with its own pooling and default prompt."""

    reading = "sentence"

    def save(self, folder: Path, layers: int | None) -> None:
        self.whole.save(str(folder), create_model_card=False)

    def _pool(self, states: Tensor, counted: Tensor) -> Tensor:
        features = {"token_embeddings": states, "attention_mask": counted.long()}
        for module in list(self.whole)[1:]:
            features = module(features)
        return features["sentence_embedding"]


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies it natively. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def load_encoder(base: str, revision: str | None, device: torch.device) -> Encoder:
    # On a processor, the fused attention kernel is the slower one for rows as short as ours.
    options = {"dtype": torch.float32, "attn_implementation": "eager" if device.type == "cpu" else None}
    with explained(base):
        if is_sentence_encoder(base, revision):
            from sentence_transformers import SentenceTransformer

            model = SentenceTransformer(base, device=str(device), revision=revision, model_kwargs=options)
            if model.transformers_model is None:
                raise LexprobeError(f"{base} has no transformer to train.")
            prefix = model.prompts.get(model.default_prompt_name or "") or ""
            return SentenceEncoder(model, model.transformers_model, model.tokenizer, prefix)
        config = AutoConfig.from_pretrained(base, revision=revision)
        auto, kind = model_classes(config)
        if kind is CausalLM or config.is_encoder_decoder:
            raise LexprobeError(
                f"{base} is not an encoder. Injection takes BERT's kin and sentence encoders."
            )
        module, report = auto.from_pretrained(base, revision=revision, output_loading_info=True, **options)
        tokenizer = AutoTokenizer.from_pretrained(base, revision=revision)
    body = module.to(device).base_model
    missing = [key for key in report["missing_keys"] if "pooler" not in key]
    if any(body is module or key.startswith(f"{module.base_model_prefix}.") for key in missing):
        raise LexprobeError(f"{base} lacks some of its weights, such as {min(missing)}. Save it again.")
    # A head that the library filled at random must not be saved as if it were real.
    return Encoder(body if missing else module, body, tokenizer)
