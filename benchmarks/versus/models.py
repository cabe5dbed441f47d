"""Loading a model for either side, on the device that lexprobe picks."""

from functools import cache
from typing import Any

import lexprobe
from lexprobe.models.cached import CachedModel

WARM_UP = [f"To warm up, {'very ' * (number % 4)}prompt {number} has a [MASK]." for number in range(16)]


def uncached(name: str, **options: Any) -> CachedModel:
    """Loaded afresh, since even without the cache a model keeps its outputs for as long as it lives."""
    return lexprobe.load_model(name, cache=False, **options)


def device() -> str:
    from lexprobe.models.transformer.devices import pick_device

    return str(pick_device(None))


@cache
def plain(name: str) -> tuple[Any, Any]:
    """The library's own masked LM in float32, with its tokenizer."""
    from transformers import AutoModelForMaskedLM, AutoTokenizer

    model = AutoModelForMaskedLM.from_pretrained(name, dtype="float32")
    return model.to(device()).eval(), AutoTokenizer.from_pretrained(name)
