"""Running an encoder on many short texts at once without padding.

Texts are laid end to end in rows, each attending to itself alone and counting positions from its own start.
A step is then one pass of large matrix products, whatever the mix of lengths.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedModel

from lexprobe.errors import LexprobeError
from lexprobe.models.transformer.layers import layer_stack, states_at

TokenIds = Sequence[Sequence[int]]
Forward = Callable[[TokenIds], Tensor]
"""Gives one layer's states as (text, token, dimension). States past a text's end mean nothing."""

WHOLE_ONLY = "this model can be trained only as a whole. Leave out --train-layers."
_ROW = 32


def pack(lengths: Sequence[int], width: int) -> list[int]:
    """Where each text starts, counted over rows of `width`. Each gap takes the longest text that fits it."""
    waiting = defaultdict(list)
    for text, length in enumerate(lengths):
        waiting[length].append(text)
    starts, position = [0] * len(lengths), 0
    while waiting:
        room = width - position % width
        length = max((length for length in waiting if length <= room), default=0)
        if length:
            starts[waiting[length].pop()] = position
            if not waiting[length]:
                del waiting[length]
        position += length or room
    return starts


def _padding(model: PreTrainedModel) -> int:
    return getattr(model.config, "pad_token_id", None) or 0


def padded(rows: TokenIds, padding: int = 0) -> Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=padding)


def _padded_ids(model: PreTrainedModel, texts: TokenIds) -> tuple[Tensor, Tensor]:
    """The ids, and which of them are not padding."""
    ids = padded(texts, _padding(model))
    return ids, torch.arange(ids.shape[1]) < torch.tensor([len(text) for text in texts])[:, None]


def _states(model: PreTrainedModel, layer: int | None, ids: Tensor, **features: Tensor) -> Tensor:
    def run() -> Tensor:
        on_device = {name: value.to(model.device) for name, value in features.items()}
        top: Tensor = model(ids.to(model.device), **on_device)[0]
        return top

    return run() if layer is None else states_at(layer_stack(model), [layer], run)[layer]


def padded_forward(model: PreTrainedModel, layer: int | None, texts: TokenIds) -> Tensor:
    ids, real = _padded_ids(model, texts)
    return _states(model, layer, ids, attention_mask=real.long())


def packed_forward(model: PreTrainedModel, layer: int | None, first_position: int, texts: TokenIds) -> Tensor:
    ids, real = _padded_ids(model, texts)
    width = max(_ROW, ids.shape[1])
    positions = torch.arange(ids.shape[1]).expand_as(ids)
    slots = (torch.tensor(pack([len(text) for text in texts], width))[:, None] + positions) * real
    rows = int(slots.max()) // width + 1

    def laid_out(values: Tensor) -> Tensor:
        return values.new_zeros(rows * width).index_put_((slots[real],), values[real]).view(rows, width)

    owners = laid_out(torch.arange(1, len(texts) + 1)[:, None].expand_as(ids))
    apart = owners[:, None, :, None] != owners[:, None, None, :]
    mask = torch.where(apart, -torch.inf, 0.0)
    states = _states(
        model, layer, laid_out(ids), attention_mask=mask, position_ids=laid_out(positions) + first_position
    )
    return torch.nn.functional.embedding(slots.to(model.device), states.flatten(0, 1))


def fastest_forward(model: PreTrainedModel, layer: int | None, sample: TokenIds) -> Forward:
    """The quickest pass that gives the library's own states on `sample`, at `layer` or else at the top."""
    # RoBERTa and its kin count positions from the one after the padding's id.
    packed = [partial(packed_forward, model, layer, first) for first in (0, _padding(model) + 1)]
    ids, real = (each.to(model.device) for each in _padded_ids(model, sample))
    with torch.no_grad():
        output = model(ids, attention_mask=real.long(), output_hidden_states=True)
        expected = output[0] if layer is None else output.hidden_states[layer]
        for forward in [*packed, partial(padded_forward, model, layer)]:
            with suppress(TypeError, ValueError, RuntimeError, LookupError):
                if torch.allclose(forward(sample)[real], expected[real], atol=1e-3):
                    return forward
    raise LexprobeError(WHOLE_ONLY)
