"""A scheduler's workers, each lent to one model at a time."""

import asyncio
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from itertools import count
from time import monotonic
from typing import Any, TypeVar

from distributed import Client, KilledWorker
from distributed.comm.addressing import get_address_host

from lexprobe.cluster.worker import Vacant, vacate
from lexprobe.errors import LexprobeError, UnavailableError
from lexprobe.progress import notice

T = TypeVar("T")

POLL_SECONDS = 0.25
_RELEASE_SECONDS = 2
_VERSION = version("lexprobe")


class Pool:
    def __init__(self, client: Client, *, is_local: bool) -> None:
        self.is_local = is_local
        self._client = client
        self._lock = threading.RLock()
        self._ranks: dict[str, int] = {}
        """The living workers, each with its number among those of its machine."""
        self._looked = -POLL_SECONDS
        self._holders: dict[str, object] = {}
        self._unfinished = 1
        """The models that have workers or are still to get some."""
        self._stopped = self._said_waiting = False
        _check_version("the scheduler", lambda: client.run_on_scheduler(version, "lexprobe"))

    def map(self, jobs: Sequence[Callable[[], T]]) -> list[T]:
        """Run a job per model, as many at once as there are workers. The first error stops them all."""
        futures: list[Future[T]] = []
        running: set[Future[T]] = set()
        with ThreadPoolExecutor(len(jobs)) as threads:
            try:
                while running or len(futures) < len(jobs):
                    self._unfinished = len(jobs) - len(futures) + len(running)
                    while len(futures) < len(jobs) and len(running) < max(1, len(self._living())):
                        futures.append(threads.submit(jobs[len(futures)]))
                        running.add(futures[-1])
                    done, running = wait(running, POLL_SECONDS, FIRST_COMPLETED)
                    for future in done:
                        future.result()
            except BaseException:
                self._stopped = True
                raise
        return [future.result() for future in futures]

    def share(self, holder: object) -> list[str]:
        """The workers lent to `holder`, topped up from the free ones to an even share."""
        with self._lock:
            living = self._living()
            own = self._lent_to(holder)
            free = [worker for worker in living if worker not in self._holders]
            without = max(0, self._unfinished - len({*self._holders.values(), holder}))
            wanted = min(-(-len(living) // self._unfinished) - len(own), len(free) - without)
            taken = free[: max(wanted, 0 if own else 1)]
            self._holders |= dict.fromkeys(taken, holder)
            return own + taken

    def release(self, holder: object) -> None:
        """Free its model on each of its workers, without waiting long for one that may be dead."""
        with self._lock:
            own = self._lent_to(holder)
        if own and self._client.status == "running":
            freeing = partial(self._client.run, vacate, self._client.id, workers=own, on_error="ignore")
            wait([self._begin(freeing)], _RELEASE_SECONDS)
        with self._lock:
            self._holders = {worker: its for worker, its in self._holders.items() if its is not holder}

    def stop(self) -> None:
        """Calls that are still waiting give up."""
        self._stopped = True
        for holder in set(self._holders.values()):
            self.release(holder)

    def on(self, worker: str, function: Callable[..., T], *arguments: Any) -> T:
        """Run a function of cluster_worker on this client's seat. Raises Vacant if the worker is lost."""
        return self._result(worker, partial(function, self._client.id, *arguments))

    def check_version(self, worker: str) -> None:
        _check_version(f"the worker at {worker}", lambda: self._result(worker, partial(version, "lexprobe")))

    def rank(self, worker: str) -> int:
        return self._ranks.get(worker, 0)

    def look_again(self) -> None:
        self._looked = -POLL_SECONDS

    def _lent_to(self, holder: object) -> list[str]:
        return [worker for worker, its in self._holders.items() if its is holder]

    def _begin(self, request: Callable[[], Any]) -> Future[Any]:
        """Make one of the client's blocking calls in its event loop, where it doesn't block."""

        async def make() -> Any:
            return await request()

        loop: Any = self._client.loop
        return asyncio.run_coroutine_threadsafe(make(), loop.asyncio_loop)

    def _result(self, worker: str, task: Callable[[], T]) -> T:
        with self._connected():
            future = self._client.submit(task, pure=False, workers=[worker])
        # A task bound to a dead worker would wait for ever, so it is awaited where we can give up on it.
        fetching = self._begin(future.result)
        try:
            while not wait([fetching], POLL_SECONDS).done:
                if worker not in self._living():
                    raise Vacant
            output: T = fetching.result()
        except KilledWorker as error:
            raise Vacant from error
        except CancelledError as error:
            raise _scheduler_lost() from error
        finally:
            fetching.cancel()
            future.release()
        return output

    def _living(self) -> list[str]:
        with self._lock:
            if self._stopped:
                raise CancelledError
            if monotonic() - self._looked >= POLL_SECONDS:
                with self._connected():
                    self._note(list(self._client.nthreads()))
                self._looked = monotonic()
            return list(self._ranks)

    def _note(self, workers: Sequence[str]) -> None:
        """A new worker takes its machine's lowest free number, and so the GPU of the one that it replaces."""
        self._holders = {worker: its for worker, its in self._holders.items() if worker in workers}
        ranks = {worker: rank for worker, rank in self._ranks.items() if worker in workers}
        for worker in sorted(set(workers) - ranks.keys()):
            host = get_address_host(worker)
            taken = {rank for other, rank in ranks.items() if get_address_host(other) == host}
            ranks[worker] = next(rank for rank in count() if rank not in taken)
        self._ranks = ranks
        if not workers and not self._said_waiting:
            notice("The scheduler has no workers. Waiting for one.")
        self._said_waiting = not workers

    @contextmanager
    def _connected(self) -> Iterator[None]:
        if self._client.status != "running":
            raise _scheduler_lost()
        try:
            yield
        except OSError as error:
            raise _scheduler_lost() from error


def _scheduler_lost() -> UnavailableError:
    return UnavailableError(
        "the scheduler stopped answering. Start it and run this again: finished work is in the cache."
    )


def _check_version(who: str, ask: Callable[[], str]) -> None:
    """Another version's outputs would be cached as this one's."""
    try:
        found = f"lexprobe {ask()}"
    except PackageNotFoundError:
        found = "no lexprobe"
    if found != f"lexprobe {_VERSION}":
        raise LexprobeError(f"{who} has {found}. Install lexprobe {_VERSION} there too.")
