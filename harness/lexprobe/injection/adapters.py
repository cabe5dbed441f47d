"""Low-rank updates (LoRA; Hu et al. 2021). Switched off, they leave the frozen model that replay needs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from lexprobe.errors import LexprobeError

RANK = 32


class _Update(nn.Module):
    def __init__(self, linear: nn.Linear, generator: torch.Generator) -> None:
        super().__init__()
        down = torch.randn(RANK, linear.in_features, generator=generator) / linear.in_features**0.5
        self.down = nn.Parameter(down.to(linear.weight.device))
        self.up = nn.Parameter(linear.weight.new_zeros(linear.out_features, RANK))
        self.is_on = True

    def add(self, _linear: nn.Module, inputs: tuple[Tensor, ...], output: Tensor) -> Tensor:
        if not self.is_on:
            return output
        narrow = inputs[0].flatten(0, -2) @ self.down.T
        return torch.addmm(output.flatten(0, -2), narrow, self.up.T).view_as(output)


class Adapters(nn.Module):
    """An update beside each linear layer of `layers`. Its parameters are the updates' alone."""

    def __init__(self, layers: Sequence[nn.Module], seed: int) -> None:
        super().__init__()
        generator = torch.Generator().manual_seed(seed)
        linears = [part for layer in layers for part in layer.modules() if isinstance(part, nn.Linear)]
        if not linears:
            raise LexprobeError("this model has no linear layers to update. Try --objective lexfit.")
        self._updates = {linear: _Update(linear, generator) for linear in linears}
        self._hooks = [linear.register_forward_hook(update.add) for linear, update in self._updates.items()]
        self.updates = nn.ModuleList(self._updates.values())

    @contextmanager
    def switched_off(self) -> Iterator[None]:
        self._switch(on=False)
        try:
            with torch.no_grad():
                yield
        finally:
            self._switch(on=True)

    @torch.no_grad()
    def scale(self, factor: float) -> None:
        for update in self._updates.values():
            update.up.mul_(factor)

    @torch.no_grad()
    def merge(self) -> None:
        """Add the updates to the weights, so that the model is saved and run as its base was."""
        for hook in self._hooks:
            hook.remove()
        for linear, update in self._updates.items():
            linear.weight += update.up @ update.down

    def _switch(self, *, on: bool) -> None:
        for update in self._updates.values():
            update.is_on = on
