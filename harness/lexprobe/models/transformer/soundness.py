"""Checks on a loaded checkpoint. transformers fills in what is missing, at random, and only logs it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from lexprobe.errors import LexprobeError
from lexprobe.models.transformer.devices import exact_inference

CHECK_TEXTS = ["a robin is a bird", "a robin is a tree", " Ice Cream ", "oak"]
"""What any other way of encoding has to get right. They differ in length, case and spacing."""
_MOST_PLACEHOLDERS = 1000
"""No tokenizer that was built without its files has more tokens than this."""


def check_whole(source: str, missing: Iterable[str], report: Mapping[str, Any]) -> None:
    """`report` is the library's loading info, and `missing` the lost weights that would be used."""
    if report["mismatched_keys"]:
        key, saved, configured = min(report["mismatched_keys"])
        raise LexprobeError(
            f"{source} has a config.json that doesn't fit its weights: {key} is {list(saved)}, not "
            f"{list(configured)}. Correct the size, such as vocab_size, or save the model again."
        )
    # A masked LM is saved without BERT's pooler, and few models read it.
    if lost := sorted(key for key in missing if "pooler" not in key):
        advice = "Save it again"
        if other := min(report["unexpected_keys"], default=None):
            advice = f"It holds others, such as {other}: save the model itself, not a compiled or wrapped one"
        raise LexprobeError(f"{source} lacks {len(lost)} of its weights, such as {lost[0]}. {advice}.")


def check_pooler_unread(source: str, missing: Sequence[Tensor], encode: Callable[[], ArrayLike]) -> None:
    """`missing` are the pooler's weights that were filled in at random. Zeroing them must change nothing."""
    before = encode()
    for weights in missing:
        weights.data.zero_()
    if not np.allclose(before, encode(), atol=1e-4, equal_nan=True):
        raise LexprobeError(f"{source} reads its pooler, but lacks the pooler's weights. Save it again.")


def check_finite(source: str, module: nn.Module) -> None:
    for name, weights in module.named_parameters():
        # The extremes show any NaN too, without a copy of the weights.
        if weights.numel() and not torch.stack(weights.detach().aminmax()).isfinite().all():
            raise LexprobeError(
                f"{source} has NaN or infinity in {name}. Use a checkpoint from before it diverged, "
                "or --precision float32 if you asked for less."
            )


def check_tokenizer(source: str, tokenizer: PreTrainedTokenizerBase, module: PreTrainedModel) -> None:
    added = tokenizer.added_tokens_decoder
    if len(tokenizer) <= _MOST_PLACEHOLDERS:
        ordinary = tokenizer.get_vocab().keys() - {*tokenizer.all_special_tokens, *map(str, added.values())}
        if not any(map(str.isalnum, "".join(ordinary))):
            raise LexprobeError(f"{source} has no tokenizer files. Save the tokenizer beside the weights.")
    rows = getattr(module.config.get_text_config(), "vocab_size", None) or len(tokenizer)
    # A padding or image token without a row does no harm, since it is never read.
    unread = {token_id for token_id, token in added.items() if token.special}
    unread -= {getattr(tokenizer, f"{role}_token_id") for role in ("bos", "eos", "cls", "sep", "mask", "unk")}
    if set(range(rows, len(tokenizer))) - unread:
        raise LexprobeError(
            f"{source} has a tokenizer of {len(tokenizer):,} tokens, and embeddings for {rows:,}. "
            "Call model.resize_token_embeddings(len(tokenizer)) before saving, or restore its tokenizer."
        )


def reads_left_to_right(module: PreTrainedModel) -> bool:
    """The library lists XLNet and some embedding models as causal, though a token sees those after it."""
    same_start = torch.tensor([[5, 6, 7], [5, 6, 8]], device=module.device)
    with exact_inference(module.device):
        first, second = module.base_model(same_start)[0][:, :2]
    rounding = max(1e-4, 8 * torch.finfo(first.dtype).eps)
    return bool((first - second).abs().max() <= rounding * first.abs().max())
