"""Faster stand-ins for a transformers model's linear layers.

Outside attention a transformer treats each token alone. So a linear layer may skip the tokens whose
output nobody reads, and compute once those whose input is the same, whatever the architecture.
"""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from lexprobe.models.transformer.kernels import Kernel, Product, product

_BEFORE_ATTENTION = {
    *("query", "key", "value"),
    *("q", "k", "v"),
    *("q_lin", "k_lin", "v_lin"),
    *("q_proj", "k_proj", "v_proj"),
    *("Wqkv", "c_attn", "query_key_value", "qkv_proj"),
}
_ACTIVATION_AFTER = {"dense": "intermediate_act_fn", "lin1": "activation", "c_fc": "act"}
_GELU_FORMS = {"GELUActivation": "none", "NewGELUActivation": "tanh", "GELUTanh": "tanh"}


@dataclass(frozen=True)
class Rows:
    """The tokens of a flattened batch to compute and, for every token, which of those it is copied from."""

    computed: Tensor
    sources: Tensor


@dataclass
class LayerRows:
    """What one transformer layer has to compute for the current batch. None is every token."""

    before_attention: Rows | None = None
    after_attention: Rows | None = None


class FastLinear(nn.Module):
    def __init__(self, multiply: Product, rows: Callable[[], Rows | None]) -> None:
        super().__init__()
        self._multiply, self._rows = multiply, rows

    def forward(self, inputs: Tensor) -> Tensor:
        rows = self._rows()
        if rows is None:
            return self._multiply(inputs)
        outputs = self._multiply(inputs.flatten(0, -2).index_select(0, rows.computed))
        return outputs.index_select(0, rows.sources).view(*inputs.shape[:-1], -1)


class Adaptation:
    """Swaps a model's modules in place, and can put them back."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel
        self._originals: list[tuple[nn.Module, str, nn.Module]] = []

    def adapt(self, root: nn.Module) -> LayerRows:
        """Replace the linear layers left under `root`. The result's fields set the tokens they compute."""
        rows = LayerRows()
        for parent in list(root.modules()):
            children = dict(parent.named_children())
            for name, child in children.items():
                if type(child) not in (nn.Linear, Conv1D):
                    continue
                activation = _ACTIVATION_AFTER.get(name, "")
                gelu_form = _GELU_FORMS.get(type(children.get(activation)).__name__)
                if gelu_form:
                    self._swap(parent, activation, nn.Identity())
                weights = {key: value.detach() for key, value in child.named_parameters()}
                weight = weights["weight"].T.contiguous() if isinstance(child, Conv1D) else weights["weight"]
                multiply = product(self._kernel, weight, weights.get("bias"), gelu_form)
                if name in _BEFORE_ATTENTION:
                    self._swap(parent, name, FastLinear(multiply, lambda: rows.before_attention))
                else:
                    self._swap(parent, name, FastLinear(multiply, lambda: rows.after_attention))
        return rows

    def undo(self) -> None:
        for parent, name, original in reversed(self._originals):
            setattr(parent, name, original)

    def _swap(self, parent: nn.Module, name: str, replacement: nn.Module) -> None:
        self._originals.append((parent, name, parent.get_submodule(name)))
        setattr(parent, name, replacement)
