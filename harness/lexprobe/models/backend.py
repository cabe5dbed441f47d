"""Where a model's calls are carried out."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Protocol, TypeVar

T = TypeVar("T")


class Call(NamedTuple):
    """A method of a loaded model, with one batch of arguments."""

    name: str
    arguments: tuple[Any, ...] = ()

    def on(self, model: Any) -> Any:
        attribute = getattr(model, self.name)
        return attribute(*self.arguments) if callable(attribute) else attribute


class Backend(Protocol):
    @property
    def width(self) -> int:
        """How many calls it carries out at once."""

    def start(self) -> None:
        """Load the model, if that is still to do. Timing leaves this out."""

    def run(self, calls: Iterable[Call]) -> Iterator[Any]:
        """Each call's output, in order, as soon as it is there."""

    def survey(self, probe: Callable[[Any], T]) -> list[T]:
        """What `probe` makes of the loaded model, in each process that serves it."""

    def close(self) -> None:
        """Free the model."""


class LocalBackend:
    """This process. The model is loaded when the cache first falls short."""

    width = 1

    def __init__(self, load: Callable[[], Any]) -> None:
        self._load = load
        self._model: Any = None

    def start(self) -> None:
        if self._model is None:
            self._model = self._load()

    def run(self, calls: Iterable[Call]) -> Iterator[Any]:
        self.start()
        return (call.on(self._model) for call in calls)

    def survey(self, probe: Callable[[Any], T]) -> list[T]:
        self.start()
        return [probe(self._model)]

    def close(self) -> None:
        self._model = None
