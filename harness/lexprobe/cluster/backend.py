"""One model's calls, shared out over the workers that the cluster lends it."""

import os
import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle

from lexprobe.cluster import worker as remote
from lexprobe.cluster.pool import POLL_SECONDS, Pool
from lexprobe.errors import LexprobeError
from lexprobe.identity import model_files
from lexprobe.models.loaded import Loader
from lexprobe.models.spec import ModelSpec
from lexprobe.progress import notice

T = TypeVar("T")

_ATTEMPTS = 4
_PIECE_BYTES = 8 * 2**20
_MOST_WORKERS = 1024


class ClusterBackend:
    """A worker takes one call at a time. A call whose worker is lost goes to another."""

    def __init__(self, pool: Pool, spec: ModelSpec, loader: Loader) -> None:
        try:
            cloudpickle.dumps(loader)
        except (pickle.PicklingError, TypeError) as error:
            raise LexprobeError(
                f"{spec.source} can't be sent to a worker ({error}). Put a function that makes it in a file, "
                "and name that as file.py:function."
            ) from error
        self._pool, self._spec, self._loader = pool, spec, loader
        self._threads = ThreadPoolExecutor(_MOST_WORKERS)
        self._change = threading.Condition()
        self._busy: set[str] = set()
        self._seated: set[str] = set()

    @property
    def width(self) -> int:
        return max(1, len(self._pool.share(self)))

    def start(self) -> None:
        if not self._seated.issuperset(self._pool.share(self) or [""]):
            self.survey(bool)

    def run(self, calls: Iterable[Callable[[Any], Any]]) -> Iterator[Any]:
        flying: deque[Future[Any]] = deque()
        try:
            for call in calls:
                flying.append(self._threads.submit(self._anywhere, call))
                # Enough calls ahead that no worker waits, and few enough that outputs don't pile up.
                while len(flying) >= 2 * self.width:
                    yield flying.popleft().result()
            while flying:
                yield flying.popleft().result()
        finally:
            for future in flying:
                future.cancel()

    def survey(self, probe: Callable[[Any], T]) -> list[T]:
        def visit(worker: str) -> list[T]:
            with suppress(remote.Vacant), self._turn(worker):
                return [self._serve(worker, probe)]
            return []

        found = [each for some in self._threads.map(visit, self._pool.share(self)) for each in some]
        return found or [self._threads.submit(self._anywhere, probe).result()]

    def close(self) -> None:
        self._seated.clear()
        self._pool.release(self)

    def _anywhere(self, action: Callable[[Any], T]) -> T:
        for _ in range(_ATTEMPTS):
            with suppress(remote.Vacant), self._turn() as worker:
                return self._serve(worker, action)
        raise LexprobeError(
            f"{_ATTEMPTS} workers in a row were lost on one batch of {Path(self._spec.source).name}, perhaps "
            "for want of memory. Give each worker more, or lower --batch-size."
        )

    @contextmanager
    def _turn(self, wanted: str | None = None) -> Iterator[str]:
        """Wait for an idle worker, or for the wanted one, and keep it."""
        with self._change:
            while True:
                share = [wanted] if wanted else self._pool.share(self)
                if idle := [worker for worker in share if worker not in self._busy]:
                    break
                self._change.wait(POLL_SECONDS)
            worker = max(idle, key=self._seated.__contains__)
            self._busy.add(worker)
        try:
            yield worker
        except remote.Vacant:
            notice(f"The worker at {worker} was lost, and its work is done again.")
            self._seated.discard(worker)
            self._pool.look_again()
            raise
        finally:
            with self._change:
                self._busy.discard(worker)
                self._change.notify_all()

    def _serve(self, worker: str, action: Callable[[Any], T]) -> T:
        if worker not in self._seated:
            self._seat(worker)
            self._seated.add(worker)
        output: T = pickle.loads(self._pool.on(worker, remote.serve, action))
        return output

    def _seat(self, worker: str) -> None:
        on, spec = partial(self._pool.on, worker), self._spec
        self._pool.check_version(worker)
        on(remote.open_seat)
        source = Path(os.path.abspath(spec.source))  # noqa: PTH100 (resolve() would rename a linked file)
        files = [] if self._pool.is_local else _files_of(spec.origin, source)
        for path in files:
            with path.open("rb") as file:
                for offset in range(0, max(1, path.stat().st_size), _PIECE_BYTES):
                    on(
                        remote.receive,
                        path.relative_to(source.parent).as_posix(),
                        offset,
                        file.read(_PIECE_BYTES),
                    )
        if files:
            spec = replace(spec, source=source.name)
        on(remote.load, self._loader, spec, bool(files), self._pool.rank(worker))


def _files_of(origin: str, source: Path) -> list[Path]:
    """What a worker can't fetch or import for itself."""
    if origin == "folder":
        return model_files(source)
    if origin == "code" and ".py:" in source.name:
        return [source.with_name(source.name.rpartition(":")[0])]
    return [source] if origin == "vectors" else []
