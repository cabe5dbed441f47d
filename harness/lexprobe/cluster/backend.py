"""One model's calls as Dask tasks. Dask places them, and runs them again when a worker is lost."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle
from distributed import KilledWorker

from lexprobe.cluster.pool import SCHEDULER_LOST, WAKE_SECONDS, Pool
from lexprobe.cluster.worker import BASE_FOLDER, PublishedModel, serve
from lexprobe.errors import LexprobeError, UnavailableError
from lexprobe.identity import model_files
from lexprobe.models.loaded import LoadedModel, Loader
from lexprobe.models.spec import ModelSpec
from lexprobe.user_code import code_files

T = TypeVar("T")

_PIECE_BYTES = 8 * 2**20


class Cluster(Pool):
    def backend(self, spec: ModelSpec, loader: Loader) -> "ClusterBackend":
        return ClusterBackend(self, spec, loader)


class ClusterBackend:
    def __init__(self, pool: Pool, spec: ModelSpec, loader: Loader) -> None:
        try:
            self._pickled_loader = cloudpickle.dumps(loader)
        except (pickle.PicklingError, TypeError) as error:
            raise LexprobeError(
                f"{spec.source} can't be sent to a worker ({error}). Put a function that makes it in a file, "
                "and name that as file.py:function."
            ) from error
        self._pool, self._spec, self._name = pool, spec, pool.new_name()
        self._is_published = False
        self._started: set[str] = set()

    @property
    def width(self) -> int:
        return len(self._workers())

    def start(self) -> None:
        if not self._started.issuperset(workers := self._workers()):
            self.survey(bool)
            self._started.update(workers)

    def run(self, calls: Iterable[Callable[[LoadedModel], T]]) -> Iterator[T]:
        calls = iter(calls)
        pending: deque[Future[bytes]] = deque()
        try:
            while True:
                running, workers = [future for future in pending if not future.done()], self._workers()
                is_next_done = bool(pending) and pending[0] not in running
                # One call a worker, or Dask would move the second to another model's idle worker.
                room = min(len(workers) - len(running), 2 * len(workers) - len(pending))
                submitted = [self._submit(call, workers) for call in islice(calls, max(0, room))]
                pending += submitted
                if not pending:
                    return
                if is_next_done:
                    yield self._output(pending.popleft())
                else:
                    wait(running + submitted, WAKE_SECONDS, FIRST_COMPLETED)
        finally:
            for future in pending:
                future.cancel()

    def survey(self, call: Callable[[LoadedModel], T]) -> list[T]:
        futures = [self._submit(call, [worker]) for worker in self._workers()]
        while wait(futures, WAKE_SECONDS).not_done:
            self._workers()  # It raises when the run has ended.
        return [self._output(future) for future in futures]

    def close(self) -> None:
        self._is_published, self._started = False, set()
        self._pool.release(self._name)

    def _workers(self) -> list[str]:
        return self._pool.workers_for(self._name)

    def _submit(self, call: Callable[[LoadedModel], object], workers: list[str]) -> Future[bytes]:
        """If these workers are lost, another may take the call."""
        if not self._is_published:
            self._publish()
        client = self._pool.client
        executor = client.get_executor(pure=False, workers=workers, allow_other_workers=True)
        future: Future[bytes] = executor.submit(partial(serve, client.id, self._name, call))
        return future

    def _output(self, future: Future[bytes]) -> Any:
        try:
            return pickle.loads(future.result())
        except CancelledError as error:
            raise UnavailableError(SCHEDULER_LOST) from error
        except KilledWorker as error:
            raise LexprobeError(
                f"{error.allowed_failures + 1} workers in a row were lost on one batch of "
                f"{Path(self._spec.source).name}, perhaps for want of memory. Give each worker more, "
                "or lower --batch-size."
            ) from error

    def _publish(self) -> None:
        """Leave the model on the scheduler, for every worker that comes to need it."""
        client = self._pool.client
        files: dict[str, list[str]] = {}
        for name, path in ({} if self._pool.is_local else _files_by_name(self._spec)).items():
            pieces = files[name] = []
            with path.open("rb") as file:
                while piece := file.read(_PIECE_BYTES):
                    pieces.append(f"{self._name}/{name}/{len(pieces)}")
                    client.publish_dataset(piece, name=pieces[-1], override=True)
        published = PublishedModel(self._spec, self._pickled_loader, files)
        client.publish_dataset(pickle.dumps(published), name=self._name)
        self._is_published = True


def _files_by_name(spec: ModelSpec) -> dict[str, Path]:
    source = Path(spec.source).absolute()
    files = {path.relative_to(source.parent).as_posix(): path for path in _files_of(spec.origin, source)}
    if spec.base:
        files |= {f"{BASE_FOLDER}/{name}": path for name, path in _files_by_name(spec.base).items()}
    return files


def _files_of(origin: str, source: Path) -> list[Path]:
    """What a worker can't fetch or import for itself."""
    if origin == "folder":
        return model_files(source)
    if origin == "code" and ".py:" in source.name:
        return [path for path in code_files(str(source)) if path.is_relative_to(source.parent)]
    return [source] if origin == "vectors" else []
