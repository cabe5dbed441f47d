"""A method turns a model's abilities into an answer for each query."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from pydantic import JsonValue

from lexprobe.protocols import Answer, Model, Questions, TaskKind
from lexprobe.records import ModelKind, Track


class Method(ABC):
    """Subclass it, set the attributes that differ, and write `answer`. docs/extending.md has an example."""

    name: str
    version: int = 1
    """Raised by hand when its answers change, which marks its stored rows as stale."""
    kinds: Sequence[TaskKind] = ("hypernyms",)
    """The kinds of task that it can answer."""
    needs: Sequence[str] = ()
    """The abilities of which the model must have one, such as `embed` or `fill_mask`."""
    track: Track = "undeclared"
    hint: str | None = None
    """Which of a task's label-dependent texts it is handed, as `Questions.hints`."""
    tuned: bool = False
    """Its settings were chosen on development splits."""
    uses_word_list: bool = False
    """Although it can answer without candidates, it takes a task's large word list where there is one."""

    @property
    def settings(self) -> dict[str, JsonValue]:
        """Stored with each result. A change marks the method's stored rows as stale."""
        return {}

    def is_open(self, model_kind: ModelKind) -> bool:
        """Whether it answers from the model's own vocabulary where a task doesn't insist on candidates."""
        return False

    @abstractmethod
    def answer(self, model: Model, questions: Questions) -> Sequence[Answer]:
        """An answer for each query, in order."""
