"""Where a model's calls are carried out: in this process, or on a cluster's workers."""

from collections.abc import Callable, Iterable, Iterator
from typing import Protocol, TypeVar

from lexprobe.models.loaded import LoadedModel, Loader
from lexprobe.models.spec import ModelSpec

T = TypeVar("T")


class Backend(Protocol):
    @property
    def width(self) -> int:
        """How many calls it carries out at once."""

    def start(self) -> None:
        """Load the model, if that is still to do. Timing leaves this out."""

    def run(self, calls: Iterable[Callable[[LoadedModel], T]]) -> Iterator[T]:
        """Each call's output, in order, as soon as it is there."""

    def survey(self, call: Callable[[LoadedModel], T]) -> list[T]:
        """The output of `call` in each process that serves the model."""

    def close(self) -> None:
        """Free the model. The next call loads it again."""


BackendMaker = Callable[[ModelSpec, Loader], Backend]


class LocalBackend:
    """This process. The model is loaded when the cache first falls short."""

    width = 1

    def __init__(self, spec: ModelSpec, loader: Loader) -> None:
        self._spec, self._loader = spec, loader
        self._model: LoadedModel | None = None

    def start(self) -> None:
        self._loaded()

    def run(self, calls: Iterable[Callable[[LoadedModel], T]]) -> Iterator[T]:
        model = self._loaded()
        return (call(model) for call in calls)

    def survey(self, call: Callable[[LoadedModel], T]) -> list[T]:
        return [call(self._loaded())]

    def close(self) -> None:
        self._model = None

    def _loaded(self) -> LoadedModel:
        if self._model is None:
            self._model = self._loader(self._spec)
        return self._model
