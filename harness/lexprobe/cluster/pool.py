"""Which workers serve which model. Loading a model is slow, so a worker stays with one until it is done."""

import threading
import time
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from math import ceil
from typing import TypeVar

from distributed import Client, Scheduler

from lexprobe.cluster.worker import unload
from lexprobe.errors import LexprobeError, UnavailableError
from lexprobe.progress import notice

T = TypeVar("T")

WAKE_SECONDS = 0.25
"""How long a thread waits before it looks for new workers, or for the end of the run."""
SCHEDULER_LOST = (
    "the scheduler stopped answering. Start it and run this again: finished work is in the cache."
)
_UNLOAD_SECONDS = 2
_VERSION = version("lexprobe")


class Pool:
    def __init__(self, client: Client, *, is_local: bool) -> None:
        self.client, self.is_local = client, is_local
        self._lock = threading.RLock()
        self._models: dict[str, str | None] = {}
        """By each living worker's address, the name of the model that it serves."""
        self._unfinished = 1
        """How many models have workers, or are still to get some."""
        self._stopped = self._said_waiting = False
        try:
            _check_version("the scheduler", client.run_on_scheduler(version, "lexprobe"))
        except PackageNotFoundError as error:
            _check_version("the scheduler", error)
        # A run that was killed has left its model behind.
        published = self._published()
        living = client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.clients))
        self._remove([name for name in published if name.split("/")[1] not in living])

    def new_name(self) -> str:
        """For a model. The names of its data sets on the scheduler begin with it."""
        return f"lexprobe/{self.client.id}/{uuid.uuid4().hex}"

    def map(self, jobs: Sequence[Callable[[], T]]) -> list[T]:
        """Run a job per model, as many at once as there are workers. The first error stops them all."""
        futures: list[Future[T]] = []
        running: set[Future[T]] = set()
        with ThreadPoolExecutor(max(1, len(jobs))) as threads:
            try:
                while running or len(futures) < len(jobs):
                    self._unfinished = len(jobs) - len(futures) + len(running)
                    while len(futures) < len(jobs) and len(running) < max(1, len(self._living())):
                        futures.append(threads.submit(jobs[len(futures)]))
                        running.add(futures[-1])
                    done, running = wait(running, WAKE_SECONDS, FIRST_COMPLETED)
                    for future in done:
                        future.result()
            except BaseException:
                self._stopped = True
                raise
        return [future.result() for future in futures]

    def workers_for(self, model: str) -> list[str]:
        """Its workers, topped up from the free ones to an even share. It waits for at least one."""
        while True:
            with self._lock:
                living = self._living()
                kept = [worker for worker in living if self._models[worker] == model]
                free = [worker for worker in living if self._models[worker] is None]
                unserved = max(0, self._unfinished - len({*self._models.values(), model} - {None}))
                wanted = min(ceil(len(living) / self._unfinished) - len(kept), len(free) - unserved)
                taken = free[: max(wanted, 0 if kept else 1)]
                self._models.update(dict.fromkeys(taken, model))
            if kept or taken:
                return kept + taken
            time.sleep(WAKE_SECONDS)

    def release(self, prefix: str) -> None:
        """Free the workers and the data sets of the models whose names begin with `prefix`."""
        if self.client.status == "running":
            with suppress(OSError):
                self._remove([name for name in self._published() if name.startswith(prefix)])
        with self._lock:
            freed = [worker for worker, model in self._models.items() if model and model.startswith(prefix)]
            self._models.update(dict.fromkeys(freed))

    def close(self) -> None:
        self._stopped = True
        self.release(f"lexprobe/{self.client.id}/")

    def _published(self) -> list[str]:
        return [name for name in self.client.list_datasets() if str(name).startswith("lexprobe/")]

    def _remove(self, names: list[str]) -> None:
        for name in names:
            self.client.unpublish_dataset(name)
        if names:
            with suppress(TimeoutError):  # A worker may be dead without the scheduler knowing it yet.
                self.client.sync(
                    self.client.run, unload, names, on_error="ignore", callback_timeout=_UNLOAD_SECONDS
                )

    def _living(self) -> list[str]:
        with self._lock:
            if self._stopped:
                raise CancelledError
            workers = self._addresses()
            for worker in self._models.keys() - workers:
                notice(f"The worker at {worker} was lost, and its work is done again.")
            if joined := [worker for worker in workers if worker not in self._models]:
                versions = self.client.run(version, "lexprobe", workers=joined, on_error="return")
                for worker, found in versions.items():
                    _check_version(f"the worker at {worker}", found)
            self._models = {worker: self._models.get(worker) for worker in workers}
            if not (workers or self._said_waiting):
                notice("The scheduler has no workers. Waiting for one.")
            self._said_waiting = not workers
            return workers

    def _addresses(self) -> list[str]:
        if self.client.status == "running":
            with suppress(OSError):
                return list(self.client.run_on_scheduler(_living_workers))
        raise UnavailableError(SCHEDULER_LOST)


def _living_workers(dask_scheduler: Scheduler) -> list[str]:
    """Also reschedules the tasks whose workers were all lost. Dask doesn't when a new worker joins."""
    stranded = [task.key for task in dask_scheduler.unrunnable if task.loose_restrictions]
    dask_scheduler.transitions(dict.fromkeys(stranded, "processing"), "lexprobe")
    return list(dask_scheduler.workers)


def _check_version(who: str, found: str | Exception) -> None:
    """Another version's outputs would be cached as this one's. An OSError is from a worker that has died."""
    if found != _VERSION and not isinstance(found, OSError):
        installed = f"lexprobe {found}" if isinstance(found, str) else "no lexprobe"
        raise LexprobeError(f"{who} has {installed}. Install lexprobe {_VERSION} there too.")
