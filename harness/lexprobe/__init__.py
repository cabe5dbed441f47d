"""What language models know about word meaning."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lexprobe.errors import LexprobeError

if TYPE_CHECKING:
    from lexprobe.records import Result
    from lexprobe.reporting.comparison import compare
    from lexprobe.running.api import evaluate, load_model, score
    from lexprobe.running.enriching import extract, inject

__all__ = ["LexprobeError", "Result", "compare", "evaluate", "extract", "inject", "load_model", "score"]

_HOMES = {
    "Result": "records",
    "compare": "reporting.comparison",
    "evaluate": "running.api",
    "extract": "running.enriching",
    "inject": "running.enriching",
    "load_model": "running.api",
    "score": "running.api",
}


def __getattr__(name: str) -> Any:
    """Each name is imported on first use, so that a command pays only for what it runs."""
    if name not in _HOMES:
        raise AttributeError(f"module 'lexprobe' has no attribute {name!r}")
    return getattr(import_module(f"lexprobe.{_HOMES[name]}"), name)
