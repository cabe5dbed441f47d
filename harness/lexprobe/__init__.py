"""What language models know about word meaning."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lexprobe.errors import LexprobeError

if TYPE_CHECKING:
    from lexprobe.api.evaluate import evaluate, load_model, score
    from lexprobe.api.extract import extract, inject
    from lexprobe.comparison.comparing import compare
    from lexprobe.records import Result

__all__ = ["LexprobeError", "Result", "compare", "evaluate", "extract", "inject", "load_model", "score"]

_HOMES = {
    "Result": "records",
    "compare": "comparison.comparing",
    "evaluate": "api.evaluate",
    "extract": "api.extract",
    "inject": "api.extract",
    "load_model": "api.evaluate",
    "score": "api.evaluate",
}


def __getattr__(name: str) -> Any:
    """Each name is imported on first use, so that a command pays only for what it runs."""
    if name not in _HOMES:
        raise AttributeError(f"module 'lexprobe' has no attribute {name!r}")
    return getattr(import_module(f"lexprobe.{_HOMES[name]}"), name)
