"""What every method declares."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal

from pydantic import JsonValue

from lexprobe.protocols import Answer, Model, Questions, TaskKind
from lexprobe.records import ModelKind, Track

Wish = Literal["never", "vocabulary", "always"]


class Method(ABC):
    name: str
    version: int = 1
    """Raised by hand when its answers change, which marks its stored rows as stale."""
    kinds: tuple[TaskKind, ...] = ("hypernyms",)
    needs: frozenset[str] = frozenset()
    """The abilities of which the model must have one. None are needed by a floor."""
    track: Track = "unsupervised"
    hint: str | None = None
    """The name of the task's label-dependent text that it is handed."""
    tuned: bool = False
    """Its settings were chosen on development splits."""

    @property
    def settings(self) -> dict[str, JsonValue]:
        return {}

    def wants_candidates(self, model_kind: ModelKind) -> Wish:
        """Whether it takes candidates that a task doesn't force on it: none, a vocabulary, or labels too."""
        return "always"

    def prepare(self) -> None:  # noqa: B027 (most methods have nothing to prepare)
        """Slow imports and the like, which a task's throughput leaves out."""

    @abstractmethod
    def answer(self, model: Model, questions: Questions, hints: Sequence[str] = ()) -> Sequence[Answer]:
        """An answer per query. `hints` has an entry per query, for a method that declares a `hint`."""
