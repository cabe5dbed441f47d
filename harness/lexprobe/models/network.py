"""A transformers model, run only as far and at as many tokens as a question needs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from transformers import PreTrainedModel

from lexprobe.models.adapted import Adaptation, Focus, Rows, can_pack
from lexprobe.models.batches import Batch, Batcher, Input

_TOLERANCES = {torch.float32: 1e-4, torch.float16: 2e-2, torch.bfloat16: 1e-1}


class _Enough(Exception):
    """Ends a forward pass at the last layer that is wanted."""


class Network:
    def __init__(self, module: PreTrainedModel, batch_size: int | None, *, head: bool, causal: bool) -> None:
        self.module = module.eval()
        self.device = module.device
        self.depth: int = module.config.num_hidden_layers
        self.batcher = Batcher(self.device, batch_size)
        self.forward = "plain"
        self._head, self._causal = head, causal
        self._layers: list[nn.Module] = []
        self._foci: list[Focus] = []

    def adapt(self, samples: Sequence[Input]) -> None:
        """Switch to the fast path if it gives the plain model's outputs on `samples`."""
        stacks = [m for m in self.module.modules() if isinstance(m, nn.ModuleList) and len(m) == self.depth]
        if not stacks:
            self.forward = "plain (its layers are not one stack)"
            return
        packed = can_pack(next(self.module.parameters()))
        expected = self._outputs(samples)
        adaptation = Adaptation()
        self._layers, self._foci = list(stacks[0]), [Focus() for _ in stacks[0]]
        try:
            for layer, focus in zip(self._layers, self._foci, strict=True):
                adaptation.adapt(layer, focus)
            if packed:
                adaptation.adapt(self.module, Focus())
            for plain, fast in zip(expected, self._outputs(samples), strict=True):
                if not self.agrees(plain, fast):
                    raise ValueError("its outputs changed")
        except Exception as error:  # An architecture that we have never seen can fail in any way.
            adaptation.undo()
            self._layers, self._foci = [], []
            self.forward = f"plain (the adapted model failed its check: {type(error).__name__})"
        else:
            self.forward = "adapted" if packed else "adapted (without oneDNN)"

    def agrees(self, plain: Tensor, fast: Tensor) -> bool:
        bound = _TOLERANCES[self.module.dtype] * plain.abs().max()
        return plain.shape == fast.shape and bool((plain - fast).abs().max() <= bound)

    def log_probs(self, inputs: Sequence[Input]) -> Iterator[tuple[Batch, Tensor]]:
        """Per batch, a distribution over the vocabulary for each wanted position."""
        size = self.module.config.vocab_size
        return self.batcher.map(
            self._log_probs, inputs, lambda each: size * len(each.positions if self._layers else each.ids)
        )

    def states(self, inputs: Sequence[Input], layers: Sequence[int]) -> Iterator[tuple[Batch, Tensor]]:
        """Per batch, the hidden states by layer and wanted position."""
        return self.batcher.map(lambda batch: self._states(batch, layers), inputs)

    @contextmanager
    def focused(self, batch: Batch, top: int) -> Iterator[None]:
        """Within it, layer `top` is right only at the batch's wanted positions."""
        if self._foci and top:
            repeats = self._rows_of(_prefix_codes(batch.ids) if self._causal else _token_codes(batch))
            for focus in self._foci if self._causal else []:
                focus.into_attention = focus.after_attention = repeats
            self._foci[0].into_attention = repeats
            if len(batch.wanted) < batch.ids.size:
                spread = np.zeros(batch.ids.size, dtype=np.int64)
                spread[batch.wanted] = np.arange(len(batch.wanted))
                self._foci[top - 1].after_attention = Rows(self._tensor(batch.wanted), self._tensor(spread))
        try:
            yield
        finally:
            for focus in self._foci:
                focus.into_attention = focus.after_attention = None

    def _log_probs(self, batch: Batch) -> Tensor:
        wanted = self._tensor(batch.wanted)
        if not self._layers:
            logits = self._call(self.module, batch).logits.flatten(0, 1)[wanted]
        else:

            def narrow(_module: nn.Module, _inputs: object, output: Any) -> None:
                output.last_hidden_state = output.last_hidden_state.flatten(0, 1)[wanted][None]

            with self.focused(batch, self.depth), self.module.base_model.register_forward_hook(narrow):
                logits = self._call(self.module, batch).logits[0]
        return torch.log_softmax(logits, dim=-1, dtype=torch.float32)

    def _states(self, batch: Batch, layers: Sequence[int]) -> Tensor:
        wanted, top = self._tensor(batch.wanted), max(layers)
        if not self._layers:
            hidden = self._call(self.module.base_model, batch, output_hidden_states=True).hidden_states
            return torch.stack([hidden[layer].flatten(0, 1)[wanted] for layer in layers]).float()
        found: dict[int, Tensor] = {}

        def keep(layer: int) -> Callable[[nn.Module, tuple[Tensor, ...]], None]:
            def hook(_module: nn.Module, inputs: tuple[Tensor, ...]) -> None:
                found[layer] = inputs[0].flatten(0, 1)[wanted]
                if layer == top:
                    raise _Enough

            return hook

        with self.focused(batch, top), ExitStack() as hooks, suppress(_Enough):
            for layer in set(layers) - {self.depth}:
                hooks.enter_context(self._layers[layer].register_forward_pre_hook(keep(layer)))
            found[top] = self._call(self.module.base_model, batch).last_hidden_state.flatten(0, 1)[wanted]
        return torch.stack([found[layer] for layer in layers]).float()

    def _call(self, module: nn.Module, batch: Batch, **options: bool) -> Any:
        if self._causal:
            options["use_cache"] = False
        return module(**batch.features(self.device), **options, return_dict=True)

    def _outputs(self, samples: Sequence[Input]) -> list[Tensor]:
        runs = [self.states(samples, range(self.depth + 1))]
        if self._head:
            runs.append(self.log_probs(samples))
        # Row by row, since the plain and the adapted model may cut their batches differently.
        return [row for run in runs for _, output in run for row in output.unbind(-2)]

    def _rows_of(self, codes: NDArray[np.int64]) -> Rows | None:
        """Tokens with the same code are computed once."""
        _, first, spread = np.unique(codes.ravel(), return_index=True, return_inverse=True)
        return Rows(self._tensor(first), self._tensor(spread)) if len(first) < 0.9 * codes.size else None

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self.device)


def _token_codes(batch: Batch) -> NDArray[np.int64]:
    """Before any attention, a token's state depends on its id, segment and position alone."""
    length = batch.ids.shape[1]
    segments = 0 if batch.segments is None else batch.segments
    codes: NDArray[np.int64] = (batch.ids * 4 + segments) * length + np.arange(length)
    return codes


def _prefix_codes(ids: NDArray[np.int64]) -> NDArray[np.int64]:
    """Read left to right, a token's state depends on the tokens up to it. The rows are sorted."""
    diverged = np.logical_or.accumulate(np.diff(ids, axis=0, prepend=-1) != 0, axis=1)
    codes: NDArray[np.int64] = diverged.cumsum(axis=0) * ids.shape[1] + np.arange(ids.shape[1])
    return codes
