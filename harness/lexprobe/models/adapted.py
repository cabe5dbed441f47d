"""Faster stand-ins for a transformers model's linear layers.

Outside attention a transformer treats each token alone. So a linear layer may skip the tokens whose
output nobody reads, and compute once those whose input is the same, whatever the architecture.
"""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

_QUERY_KEY_VALUE = [
    ("query", "key", "value"),
    ("q_lin", "k_lin", "v_lin"),
    ("q", "k", "v"),
    ("q_proj", "k_proj", "v_proj"),
    ("query_proj", "key_proj", "value_proj"),
]
_JOINED_QUERY_KEY_VALUE = {"Wqkv", "c_attn", "query_key_value", "qkv_proj"}
_LINEAR_THEN_ACTIVATION = [("dense", "intermediate_act_fn"), ("lin1", "activation"), ("c_fc", "act")]
_GELU_ALGORITHMS = {"GELUActivation": "none", "NewGELUActivation": "tanh", "GELUTanh": "tanh"}
_USUAL_ROWS = 1024
_LARGEST_PACKED = 2**26
"""A large vocabulary's head shares the embeddings' weights, and isn't worth a packed copy."""

# oneDNN keeps a kernel for each shape that it meets. A thousand of them fragment the heap by a gigabyte.
for _setting in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_setting, "64")


@dataclass(frozen=True)
class Rows:
    """The tokens of a flattened batch to compute and, for every token, which of those it takes after."""

    computed: Tensor
    spread: Tensor


@dataclass
class Focus:
    """What one transformer layer has to compute for the current batch. None is every token."""

    into_attention: Rows | None = None
    after_attention: Rows | None = None


def can_pack(weight: Tensor) -> bool:
    if weight.device.type != "cpu" or not torch.backends.mkldnn.is_available():
        return False
    if weight.dtype == torch.bfloat16:
        return bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())
    return weight.dtype == torch.float32 and torch.backends.cpu.get_cpu_capability().startswith("AVX")


class FastLinear(nn.Module):
    """One product for `linears` side by side, on the wanted rows, pre-packed for oneDNN where it can be."""

    def __init__(
        self, linears: Sequence[nn.Module], rows: Callable[[], Rows | None], gelu: str | None = None
    ) -> None:
        super().__init__()
        weights = [_weight(linear) for linear in linears]
        weight = torch.cat(weights) if len(weights) > 1 else weights[0].contiguous()
        biases = [linear.bias.detach() for linear in linears if isinstance(linear.bias, Tensor)]
        self.widths = [len(part) for part in weights]
        self._bias = torch.cat(biases) if biases else None
        self._one_dnn = can_pack(weight)
        packs = self._one_dnn and weight.numel() <= _LARGEST_PACKED
        self._weight = torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_ROWS) if packs else weight
        self._rows = rows
        self._gelu = gelu

    def forward(self, inputs: Tensor) -> Tensor:
        rows = self._rows()
        if rows is None:
            return self._product(inputs)
        outputs = self._product(inputs.flatten(0, -2).index_select(0, rows.computed))
        return outputs.index_select(0, rows.spread).view(*inputs.shape[:-1], -1)

    def _product(self, inputs: Tensor) -> Tensor:
        if self._one_dnn:
            activation = "gelu" if self._gelu else "none"
            outputs: Tensor = torch.ops.mkldnn._linear_pointwise(
                inputs, self._weight, self._bias, activation, [], self._gelu or ""
            )
            return outputs
        outputs = nn.functional.linear(inputs, self._weight, self._bias)
        return nn.functional.gelu(outputs, approximate=self._gelu) if self._gelu else outputs


class Share(nn.Module):
    """The query's, key's or value's part of their one product. The first to be called computes all three."""

    def __init__(self, product: FastLinear, index: int, waiting: dict[int, tuple[Tensor, Tensor]]) -> None:
        super().__init__()
        self.product, self._index, self._waiting = product, index, waiting

    def forward(self, inputs: Tensor) -> Tensor:
        if self._index not in self._waiting or self._waiting[self._index][0] is not inputs:
            parts = self.product(inputs).split(self.product.widths, dim=-1)
            self._waiting.update({index: (inputs, part) for index, part in enumerate(parts)})
        return self._waiting.pop(self._index)[1]


class Adaptation:
    """Swaps a model's modules in place, and can put them back."""

    def __init__(self) -> None:
        self._originals: list[tuple[nn.Module, str, nn.Module]] = []

    def adapt(self, root: nn.Module, focus: Focus) -> None:
        """Replace the linear layers under `root` that are still the library's."""
        for parent in list(root.modules()):
            linears = {
                name: child for name, child in parent.named_children() if type(child) in (nn.Linear, Conv1D)
            }
            for names in _QUERY_KEY_VALUE:
                if linears.keys() >= set(names):
                    product = FastLinear([linears.pop(name) for name in names], lambda: focus.into_attention)
                    waiting: dict[int, tuple[Tensor, Tensor]] = {}
                    for index, name in enumerate(names):
                        self._swap(parent, name, Share(product, index, waiting))
            for name, activation in _LINEAR_THEN_ACTIVATION:
                gelu = _GELU_ALGORITHMS.get(type(getattr(parent, activation, None)).__name__)
                if gelu and name in linears:
                    fused = FastLinear([linears.pop(name)], lambda: focus.after_attention, gelu)
                    self._swap(parent, name, fused)
                    self._swap(parent, activation, nn.Identity())
            for name, linear in linears.items():
                if name in _JOINED_QUERY_KEY_VALUE:
                    self._swap(parent, name, FastLinear([linear], lambda: focus.into_attention))
                else:
                    self._swap(parent, name, FastLinear([linear], lambda: focus.after_attention))

    def undo(self) -> None:
        for parent, name, original in reversed(self._originals):
            setattr(parent, name, original)

    def _swap(self, parent: nn.Module, name: str, replacement: nn.Module) -> None:
        self._originals.append((parent, name, parent.get_submodule(name)))
        setattr(parent, name, replacement)


def _weight(linear: nn.Module) -> Tensor:
    weight = linear.get_parameter("weight").detach()
    return weight.T if isinstance(linear, Conv1D) else weight
