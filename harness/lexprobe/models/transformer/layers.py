"""A transformer's stack of layers, and a pass that ends partway up it."""

from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, suppress
from functools import partial

from torch import Tensor, nn
from transformers import PreTrainedModel


class _TopReached(Exception):
    """Ends a forward pass at the last layer that is wanted."""


def layer_stack(module: PreTrainedModel) -> list[nn.Module]:
    """The layers that read text, or none if they aren't one list, as in ALBERT."""
    depth = getattr(module.config.get_text_config(), "num_hidden_layers", None)
    for name, child in module.named_modules():
        if isinstance(child, nn.ModuleList) and len(child) == depth and "vision" not in name:
            return list(child)
    return []


def states_at(
    stack: Sequence[nn.Module], layers: Collection[int], run: Callable[[], Tensor]
) -> dict[int, Tensor]:
    """The hidden states at `layers`. `run` gives the top layer's, and is cut short if those aren't wanted."""
    states, top = {}, max(layers)

    def keep(layer: int, _module: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        states[layer] = inputs[0]
        if layer == top:
            raise _TopReached

    with ExitStack() as hooks, suppress(_TopReached):
        for layer in set(layers) - {len(stack)}:
            hooks.enter_context(stack[layer].register_forward_pre_hook(partial(keep, layer)))
        states[len(stack)] = run()
    return states
